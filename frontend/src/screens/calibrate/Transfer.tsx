import { ActionIcon, Menu } from "@mantine/core";
import { IconDots } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { client, ofVideo } from "@/api/client";
import { useVideo } from "@/app/context";
import { useVideos } from "@/app/lists";
import { type Draft, PREVIEW } from "./marks";

/** One rig usually films many videos, so a calibration travels between them and to the command line. */
export function Transfer({ onLoad }: { onLoad(draft: Draft): void }) {
  const video = useVideo();
  const input = useRef<HTMLInputElement>(null);
  const alike = useVideos().data?.filter(
    (other) =>
      other.id !== video.id &&
      other.calibration_revision > 0 &&
      other.width_px === video.width_px &&
      other.height_px === video.height_px,
  );
  const load = useMutation({
    async mutationFn(file: File) {
      const body = await new Response(file)
        .json()
        .catch(() => Promise.reject(new Error(`${file.name} is not JSON.`)));
      await client.POST(PREVIEW, { ...ofVideo(video.id), body });
      onLoad(body);
    },
  });
  // A range and a reference frame belong to one recording.
  const ofThisVideo = { first_frame: 0, last_frame: null, time_zero_s: 0, reference: null };
  return (
    <Menu position="top-start">
      <Menu.Target>
        <ActionIcon variant="default" size={30} aria-label="Copy, load or download">
          <IconDots size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown mah={360} maw={330} style={{ overflowY: "auto" }}>
        <Menu.Item component="a" href={`/api/videos/${video.id}/calibration/file/`} download>
          Download the saved calibration
        </Menu.Item>
        <Menu.Item onClick={() => input.current?.click()}>Load from a file</Menu.Item>
        {alike?.map((other) => (
          <Menu.Item key={other.id} onClick={() => onLoad({ ...other.calibration, ...ofThisVideo })}>
            Copy from {other.name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
      <input
        ref={input}
        type="file"
        accept=".json"
        aria-label="Calibration file"
        hidden
        onChange={({ currentTarget }) => {
          if (currentTarget.files?.[0]) load.mutate(currentTarget.files[0]);
          currentTarget.value = "";
        }}
      />
    </Menu>
  );
}
