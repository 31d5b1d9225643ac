import { Button, Group, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { client, dataOf, ofVideo } from "@/api/client";
import { uploadFiles } from "@/api/upload";
import { useVideo } from "@/app/context";
import { useJob } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import { quantity } from "@/ui/format";
import { Facts } from "@/ui/Section";
import { UploadButton } from "@/ui/UploadButton";
import { type Editing, NumberField } from "./fields";
import type { Draft } from "./marks";

interface Fit {
  lens: Draft["lens"];
  pictures: { name: string; rms_px: number | null }[];
  covered: number;
}

export function LensFields({ draft, change }: Editing) {
  const video = useVideo();
  const [across, setAcross] = useState<number | undefined>(9);
  const [down, setDown] = useState<number | undefined>(6);
  const start = useMutation({
    async mutationFn(files: File[]) {
      const body = { upload: await uploadFiles(video.project, files), corners: [across ?? 0, down ?? 0] };
      return dataOf(client.POST("/api/videos/{video_id}/calibration/lens/", { ...ofVideo(video.id), body }));
    },
  });
  const job = useJob(start.data);
  const fit = job?.state === "done" ? (job.result as unknown as Fit) : undefined;
  const take = useEffectEvent((lens: Draft["lens"]) => change({ lens }));
  useEffect(() => fit && take(fit.lens), [fit]);
  const residuals = fit?.pictures.map(({ name, rms_px }) => [
    name,
    rms_px === null ? "No board found" : quantity(rms_px, "px", 2),
  ]);
  return (
    <>
      <Text size="xs" c="dimmed">
        Photograph a chessboard 10 to 20 times with this camera and zoom, tilted differently each time and
        reaching the picture's edges. Count the corners where four squares meet.
      </Text>
      <Group gap={6}>
        <NumberField label="Corners across" allowDecimal={false} value={across} onChange={setAcross} />
        <NumberField label="Corners down" allowDecimal={false} value={down} onChange={setDown} />
      </Group>
      <Group gap={6} grow>
        <UploadButton
          upload={start}
          label="Chessboard pictures"
          accept="image/*,.zip"
          multiple
          size="xs"
          variant="light"
        >
          Choose pictures
        </UploadButton>
        {draft.lens && (
          <Button size="xs" variant="default" onClick={() => change({ lens: null })}>
            Remove
          </Button>
        )}
      </Group>
      {job && !fit && <JobProgress job={job} />}
      {fit && draft.lens && (
        <>
          <Facts
            facts={{
              "View covered": quantity(100 * fit.covered, "%"),
              ...Object.fromEntries(residuals ?? []),
            }}
          />
          {(fit.covered < 0.5 || (draft.lens.rms_px ?? 0) > 1) && (
            <Text size="xs" c="yellow.5">
              A good fit covers over half the view, with residuals under 1 px. Take more or sharper pictures.
            </Text>
          )}
        </>
      )}
    </>
  );
}
