import { Text } from "@mantine/core";
import { useVideo } from "@/app/context";
import { quantity, significant } from "@/ui/format";
import { Facts, Section } from "@/ui/Section";

export function FootageSection() {
  const video = useVideo();
  const captureFps = video.calibration.capture_fps as number | undefined;
  return (
    <Section title="Footage">
      <Facts
        facts={{
          Size: `${video.width_px} × ${video.height_px} px`,
          Frames: video.kind !== "photo" && quantity(video.frame_count),
          "Captured at": captureFps && significant(captureFps, "frames/s"),
          "Stored at":
            video.file_fps &&
            significant(video.file_fps, video.variable_rate ? "frames/s, variable" : "frames/s"),
        }}
      />
      {video.notes.map((note) => (
        <Text key={note} size="xs" c="yellow">
          {note}
        </Text>
      ))}
    </Section>
  );
}
