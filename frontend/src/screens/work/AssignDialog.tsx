import { MultiSelect, Select, TextInput } from "@mantine/core";
import { useState } from "react";
import { client, ofVideo } from "@/api/client";
import { useMembers, useVideos } from "@/app/lists";
import { FormDialog } from "@/ui/FormDialog";
import { parseFrames } from "./frameList";

export const assign = (video: number, frames: number[], assignee: number | null) =>
  client.POST("/api/videos/{video_id}/assignments/", { ...ofVideo(video), body: { frames, assignee } });

export function useAssignees() {
  const members = useMembers().data ?? [];
  return members.map(({ user }) => ({ value: String(user.id), label: user.display_name }));
}

export function AssignDialog(props: { video?: number; frames?: number[]; onClose(): void }) {
  const videos = useVideos().data ?? [];
  const only = props.video ?? (videos.length === 1 ? videos[0].id : undefined);
  const [picked, setIds] = useState<string[] | null>(null);
  const ids = picked ?? (only ? [String(only)] : []);
  const chosen = videos.filter(({ id }) => ids.includes(String(id)));
  const submit = async ({ frames, assignee }: Record<string, string>) => {
    if (!chosen.length) throw new Error("Choose the footage.");
    if (!assignee) throw new Error("Choose who should label these frames.");
    const lists = chosen.map(({ kind, frame_count }) =>
      kind === "photo" ? [0] : parseFrames(frames, frame_count),
    );
    for (const [at, { id }] of chosen.entries()) await assign(id, lists[at], Number(assignee));
  };
  return (
    <FormDialog title="Assign frames" action="Assign" onSubmit={submit} onClose={props.onClose}>
      <MultiSelect
        label="Footage"
        data={videos.map(({ id, name }) => ({ value: String(id), label: name }))}
        value={ids}
        onChange={setIds}
        searchable
      />
      {chosen.some(({ kind }) => kind !== "photo") && (
        <TextInput
          name="frames"
          label="Frames"
          description="Single frames and ranges: 0, 12, 100-400 every 50"
          defaultValue={props.frames?.join(", ")}
          required
        />
      )}
      <Select name="assignee" label="To" data={useAssignees()} />
    </FormDialog>
  );
}
