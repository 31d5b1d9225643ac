import { Button, type ButtonProps, FileButton } from "@mantine/core";

interface Props extends ButtonProps {
  /** The mutation that takes the chosen files. */
  upload: { mutate(files: File[]): void; isPending: boolean; submittedAt: number };
  /** Names the hidden file input. */
  label: string;
  accept?: string;
  multiple?: boolean;
}

export function UploadButton({ upload, label, accept, multiple, ...button }: Props) {
  const take = (chosen: File | File[] | null) => {
    const files = [chosen ?? []].flat();
    if (files.length) upload.mutate(files);
  };
  // The key empties the input, so that the same file can be chosen again after a refusal.
  return (
    <FileButton
      key={upload.submittedAt}
      accept={accept}
      multiple={multiple}
      inputProps={{ "aria-label": label }}
      onChange={take}
    >
      {(props) => <Button {...props} {...button} loading={upload.isPending} />}
    </FileButton>
  );
}
