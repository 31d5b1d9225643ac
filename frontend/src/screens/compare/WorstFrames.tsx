import { Anchor, ColorSwatch, Group, Select, SimpleGrid, Text } from "@mantine/core";
import { Link } from "react-router";
import { videoLink } from "@/app/links";
import { useVideos } from "@/app/lists";
import { useUrlNumber } from "@/app/url";
import { stillUrl } from "@/app/useStage";
import { distinctColour } from "@/canvas/colours";
import { Card } from "@/ui/Card";
import { count, quantity } from "@/ui/format";
import type { Entry } from "./scores";

const KINDS = {
  right: { name: "Right", stroke: distinctColour(7), strokeWidth: 1, opacity: 0.6 },
  missed: { name: "Missed", stroke: distinctColour(0), strokeWidth: 2.5, strokeDasharray: "5 3" },
  false: { name: "False", stroke: distinctColour(6), strokeWidth: 2.5 },
  switched: { name: "ID switched", stroke: distinctColour(3), strokeWidth: 2.5 },
};

export function WorstFrames({ entries }: { entries: Entry[] }) {
  const [at, choose] = useUrlNumber("worst");
  const entry = entries[at ?? 0] ?? entries[0];
  return (
    <Card title="Worst frames" lead="Those with the most missed, false and switched grains.">
      <Group justify="space-between">
        <Select
          aria-label="Worst frames of"
          w={320}
          value={String(entries.indexOf(entry))}
          onChange={(value) => choose(Number(value))}
          data={entries.map(({ name }, index) => ({ value: String(index), label: name }))}
        />
        <Group gap="md">
          {Object.values(KINDS).map(({ name, stroke }) => (
            <Group key={name} gap={6} fz="xs">
              <ColorSwatch color={stroke} size={10} /> {name}
            </Group>
          ))}
        </Group>
      </Group>
      {entry.worst.length === 0 && <Text c="dimmed">No frame has an error.</Text>}
      <SimpleGrid cols={3}>
        {entry.worst.map((worst) => (
          <Frame key={`${worst.video} ${worst.frame}`} worst={worst} run={entry.run} />
        ))}
      </SimpleGrid>
    </Card>
  );
}

function Frame({ worst, run }: { worst: Entry["worst"][number]; run: number | null }) {
  const video = useVideos().data?.find(({ id }) => id === worst.video);
  const { frame, size_px: size } = worst;
  const errors = [
    worst.missed && `${quantity(worst.missed)} missed`,
    worst.false && `${quantity(worst.false)} false`,
    worst.id_switches && count(worst.id_switches, "switch", "switches"),
  ];
  return (
    <figure style={{ margin: 0, minWidth: 0 }}>
      <svg viewBox={`0 0 ${size.join(" ")}`} role="img" aria-label={`Frame ${frame}`} display="block">
        {video && <image href={stillUrl(video, frame)} width={size[0]} height={size[1]} />}
        {Object.entries(KINDS).map(([kind, { name, ...look }]) => (
          <path
            key={name}
            d={worst.drawing
              .flatMap((mark) => (mark.kind === kind ? `M${mark.points_px.join(" ")}Z` : []))
              .join("")}
            fill="none"
            vectorEffect="non-scaling-stroke"
            {...look}
          />
        ))}
      </svg>
      <Group component="figcaption" justify="space-between" wrap="nowrap" gap="xs" mt={4}>
        {video && (
          <Anchor
            component={Link}
            to={videoLink(video, run ? "" : "label", { run, frame })}
            size="xs"
            truncate
          >
            Frame {quantity(frame)} · {video.name}
          </Anchor>
        )}
        <Text size="xs" c="dimmed" flex="none">
          {errors.filter(Boolean).join(", ")}
        </Text>
      </Group>
    </figure>
  );
}
