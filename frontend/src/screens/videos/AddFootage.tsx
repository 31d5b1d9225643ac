import { Radio, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useProject } from "@/app/context";
import { FileDrop } from "@/ui/FileDrop";
import { FormDialog } from "@/ui/FormDialog";
import { count } from "@/ui/format";
import { type ImagesAs, uploads } from "./uploads";

const IMAGE = /\.(png|jpe?g|tiff?|bmp|webp|pgm|ppm)$/i;

/** Starts the upload at once, unless it has to ask what several images are. */
export function AddFootage({ onStarted }: { onStarted?(): void }) {
  const project = useProject();
  const [undecided, setUndecided] = useState<File[] | null>(null);
  const start = async (files: File[], imagesAs: ImagesAs) => {
    void uploads.start(project.id, files, imagesAs);
    onStarted?.();
  };
  const take = (files: File[]) => {
    const images = files.filter(({ name }) => IMAGE.test(name));
    if (images.length > 1 || files.some(({ name }) => /\.zip$/i.test(name))) setUndecided(files);
    else if (files.length > 0) void start(files, "photos");
  };
  return (
    <>
      <FileDrop title="Drop videos, images or folders here" onFiles={take}>
        MP4, MOV, AVI, MKV, WebM, TIFF stacks of 8 or 16 bits, numbered images, photographs, or a zip of
        these. Use the camera's own file: compressing it again costs accuracy.
      </FileDrop>
      {undecided && (
        <FormDialog
          title="What are these images?"
          action={`Upload ${count(undecided.length, "file")}`}
          onSubmit={({ imagesAs }) => start(undecided, imagesAs as ImagesAs)}
          onClose={() => setUndecided(null)}
        >
          <Radio.Group name="imagesAs" defaultValue="sequence">
            <Stack gap="sm">
              <Radio
                value="sequence"
                label="Frames of one video"
                description="In the order of their numbers: 2 comes before 10."
                data-autofocus
              />
              <Radio value="photos" label="Separate photographs" description="To label and train on." />
            </Stack>
          </Radio.Group>
          {undecided.some(({ name }) => /\.json$/i.test(name)) && (
            <Text size="sm" c="yellow">
              There are label files among these. To bring those in, use Import labels instead.
            </Text>
          )}
        </FormDialog>
      )}
    </>
  );
}
