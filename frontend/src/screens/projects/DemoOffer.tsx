import { Button, type ButtonProps, Group, Paper, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { IconPlayerPlayFilled } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { api } from "@/api/client";
import { projectLink } from "@/app/links";
import { GrainsDrawing } from "./GrainsDrawing";

const WAY = {
  "Add footage": "A video, a TIFF stack or a folder of numbered images.",
  "Label a few frames": "Outline the grains here, or import LabelMe files.",
  "Train and analyse": "A model finds the grains, and each is followed through every frame.",
  "Review and report": "Check doubtful tracks, then download the measurements.",
};

export function DemoButton(button: ButtonProps) {
  const navigate = useNavigate();
  const start = api.useMutation("post", "/api/demo/", {
    onSuccess: ({ project, job }) => navigate(projectLink(project.id, "demo", { job: job.id })),
  });
  return (
    <Button
      leftSection={<IconPlayerPlayFilled size={14} />}
      loading={start.isPending}
      onClick={() => start.mutate({})}
      {...button}
    >
      Run the demo
    </Button>
  );
}

export function DemoOffer() {
  return (
    <>
      <Paper withBorder style={{ overflow: "hidden" }}>
        <Group wrap="nowrap" align="stretch" gap={0}>
          <Stack p={36} gap="xs" align="flex-start" justify="center" flex={1}>
            <Title order={2} fz={24}>
              See every grain move
            </Title>
            <Text c="dimmed" maw={480}>
              The demo is a simulated clip with a few labelled frames. One click trains a model on them and
              analyses the clip while you watch. It takes a few minutes.
            </Text>
            <DemoButton size="md" fz="md" mt="sm" />
          </Stack>
          <GrainsDrawing />
        </Group>
      </Paper>
      <Title order={2} mt="md">
        With your own footage
      </Title>
      <SimpleGrid cols={{ base: 2, md: 4 }} spacing="xl">
        {Object.entries(WAY).map(([step, how], index) => (
          <Stack key={step} gap={2} pt="xs" style={{ borderTop: "var(--line)" }}>
            <Text fw={550}>
              <Text span inherit c="accent" mr={8}>
                {index + 1}
              </Text>
              {step}
            </Text>
            <Text size="sm" c="dimmed">
              {how}
            </Text>
          </Stack>
        ))}
      </SimpleGrid>
    </>
  );
}
