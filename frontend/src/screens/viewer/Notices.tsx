import { Anchor, Text } from "@mantine/core";
import type { Run } from "@/api/types";
import type { Player } from "@/canvas/player";
import { Section } from "@/ui/Section";

const FRAMES_LISTED = 8;

export function Notices({ run, player }: { run: Run; player: Player }) {
  if (run.notices.length === 0) return null;
  return (
    <Section title="Notices">
      {run.notices.map(({ message, frames }) => (
        <Text
          key={message}
          size="xs"
          pl={8}
          style={{ borderLeft: "2px solid var(--mantine-color-yellow-6)" }}
        >
          {message}
          {frames.slice(0, FRAMES_LISTED).map((frame) => (
            <Anchor
              key={frame}
              component="button"
              inherit
              ml={6}
              title={`Go to frame ${frame}`}
              onClick={() => player.seek(frame)}
            >
              {frame}
            </Anchor>
          ))}
          {frames.length > FRAMES_LISTED && " …"}
        </Text>
      ))}
    </Section>
  );
}
