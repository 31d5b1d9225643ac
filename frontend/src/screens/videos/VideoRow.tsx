import { Anchor, Badge, Group, Image, Paper, Stack, Text } from "@mantine/core";
import { memo } from "react";
import { Link } from "react-router";
import type { Video } from "@/api/types";
import { videoLink } from "@/app/links";
import { NextStepButton, StandingMark, useSteps } from "@/app/steps";
import { count, significant } from "@/ui/format";
import { VideoMenu } from "./VideoMenu";

function Thumbnail({ video, width }: { video: Video; width?: number }) {
  return (
    <Link to={videoLink(video)} tabIndex={-1} aria-hidden style={{ flex: "none", width }}>
      <Image
        src={`/api/videos/${video.id}/thumbnail.jpg`}
        alt=""
        loading="lazy"
        h={94}
        radius="md"
        bg="dark.8"
      />
    </Link>
  );
}

/** Memoised, or opening a dialog and each key of a search would draw every row again. */
export const VideoRow = memo(function VideoRow({ video }: { video: Video }) {
  const { steps, next } = useSteps(video);
  const facts = [
    `${video.width_px} × ${video.height_px} px`,
    count(video.frame_count, "frame"),
    video.file_fps && `stored at ${significant(video.file_fps, "frames/s")}`,
  ];
  return (
    <Paper component="article" aria-label={video.name} withBorder p="xs" pr="md">
      <Group wrap="nowrap">
        <Thumbnail video={video} width={150} />
        <Stack gap={2} flex={1} miw={0}>
          <Group gap="xs" wrap="nowrap">
            <Anchor component={Link} to={videoLink(video)} c="bright" fw={600} truncate>
              {video.name}
            </Anchor>
            {video.tags.map((tag) => (
              <Badge key={tag} color="gray">
                {tag}
              </Badge>
            ))}
          </Group>
          <Text size="xs" c="dimmed">
            {facts.filter(Boolean).join(" · ")}
          </Text>
          <Group gap={0} mt={8} wrap="nowrap" align="flex-start">
            {steps.map((step) => (
              <Anchor
                key={step.path}
                component={Link}
                to={videoLink(video, step.path)}
                w={116}
                miw={0}
                underline="never"
              >
                <Group
                  gap={5}
                  wrap="nowrap"
                  fz="sm"
                  c={step.state === "todo" && step !== next ? "dimmed" : "dark.0"}
                >
                  <StandingMark state={step.state} next={step === next} />
                  {step.label}
                </Group>
                <Text fz={11} c="dimmed" ml={21} h={16} truncate title={step.note}>
                  {step.note}
                </Text>
              </Anchor>
            ))}
          </Group>
        </Stack>
        <Group gap={6} wrap="nowrap">
          <NextStepButton video={video} />
          <VideoMenu video={video} />
        </Group>
      </Group>
    </Paper>
  );
});

export const PhotoTile = memo(function PhotoTile({ photo }: { photo: Video }) {
  return (
    <Paper component="article" aria-label={photo.name} withBorder p={6}>
      <Thumbnail video={photo} />
      <Group gap={5} wrap="nowrap" mt={4} pl={2} title={photo.labelled_frames ? "Labelled" : "Not labelled"}>
        <StandingMark state={photo.labelled_frames ? "done" : "todo"} />
        <Anchor component={Link} to={videoLink(photo, "label")} c="bright" size="xs" flex={1} truncate>
          {photo.name}
        </Anchor>
        <VideoMenu video={photo} />
      </Group>
    </Paper>
  );
});
