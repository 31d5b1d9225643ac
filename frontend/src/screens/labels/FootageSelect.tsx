import { Select, type SelectProps } from "@mantine/core";
import { useVideos } from "@/app/lists";

type Props = Omit<SelectProps, "value" | "onChange"> & {
  /** What choosing no video means. */
  none: string;
  value: number | null;
  onChange(video: number | null): void;
};

export function FootageSelect({ none, value, onChange, ...select }: Props) {
  const videos = useVideos().data ?? [];
  return (
    <Select
      {...select}
      searchable={videos.length > 8}
      limit={100}
      data={[
        { value: "0", label: none },
        ...videos.map(({ id, name }) => ({ value: String(id), label: name })),
      ]}
      value={String(value ?? 0)}
      onChange={(id) => onChange(Number(id) || null)}
    />
  );
}
