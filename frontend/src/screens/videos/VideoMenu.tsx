import { Menu, TagsInput, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";
import { Link } from "react-router";
import { client, ofVideo } from "@/api/client";
import type { Video } from "@/api/types";
import { useHasRole } from "@/app/context";
import { projectLink } from "@/app/links";
import { useVideos } from "@/app/lists";
import { MoveToBin } from "@/app/MoveToBin";
import { FormDialog } from "@/ui/FormDialog";
import { RowMenu } from "@/ui/RowMenu";

export function VideoMenu({ video }: { video: Video }) {
  const [editing, { open, close }] = useDisclosure();
  const mayBin = useHasRole("supervisor");
  return (
    <>
      <RowMenu name={video.name}>
        <Menu.Item onClick={open}>Name and tags</Menu.Item>
        <Menu.Item component={Link} to={projectLink(video.project, "labels", { video: video.id })}>
          Import its labels
        </Menu.Item>
        <MoveToBin kind="video" id={video.id} name={video.name} disabled={!mayBin} />
      </RowMenu>
      {editing && <NameAndTags video={video} onClose={close} />}
    </>
  );
}

function NameAndTags({ video, onClose }: { video: Video; onClose(): void }) {
  const [tags, setTags] = useState(video.tags);
  const known = new Set(useVideos().data?.flatMap((each) => each.tags));
  return (
    <FormDialog
      title="Name and tags"
      action="Save"
      onSubmit={({ name }) =>
        client.PATCH("/api/videos/{video_id}/", { ...ofVideo(video.id), body: { name, tags } })
      }
      onClose={onClose}
    >
      <TextInput name="name" label="Name" defaultValue={video.name} data-autofocus required />
      <TagsInput
        label="Tags"
        description="The conditions of the experiment, such as 20 Hz. Reports compare videos by them."
        data={[...known]}
        value={tags}
        onChange={setTags}
      />
    </FormDialog>
  );
}
