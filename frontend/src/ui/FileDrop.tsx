import { Button, Group, Stack, Text } from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { IconUpload } from "@tabler/icons-react";
import { type ReactNode, useRef } from "react";

interface Props {
  title: string;
  children: ReactNode;
  onFiles(files: File[]): void;
}

/** Takes files or whole folders, dropped or chosen. */
export function FileDrop({ title, children, onFiles }: Props) {
  const chooseFiles = useRef<() => void>(null);
  const folderInput = useRef<HTMLInputElement>(null);
  return (
    <>
      <Dropzone
        onDrop={onFiles}
        openRef={chooseFiles}
        activateOnClick={false}
        activateOnKeyboard={false}
        useFsAccessApi={false}
        enablePointerEvents
        inputProps={{ "aria-label": "Files" }}
        radius="lg"
        bg="transparent"
      >
        <Stack align="center" gap={6} py="lg" ta="center">
          <IconUpload size={28} stroke={1.4} color="var(--mantine-color-dimmed)" />
          <Text fw={600}>{title}</Text>
          <Text size="sm" c="dimmed" maw={460}>
            {children}
          </Text>
          <Group gap="xs" mt="xs">
            <Button onClick={() => chooseFiles.current?.()}>Choose files</Button>
            <Button variant="default" onClick={() => folderInput.current?.click()}>
              Choose a folder
            </Button>
          </Group>
        </Stack>
      </Dropzone>
      <input
        ref={folderInput}
        type="file"
        aria-label="Folder"
        hidden
        {...{ webkitdirectory: "" }}
        onChange={({ currentTarget }) => {
          if (currentTarget.files?.length) onFiles([...currentTarget.files]);
          currentTarget.value = "";
        }}
      />
    </>
  );
}
