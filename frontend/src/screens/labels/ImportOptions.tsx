import { Autocomplete, Button, Group, NumberInput } from "@mantine/core";
import { useState } from "react";
import { FootageSelect } from "./FootageSelect";

export interface Options {
  video: number | null;
  encoding: string | null;
  first_number: number | null;
}

const ENCODINGS = ["gbk", "big5", "shift_jis", "euc_kr", "cp1251", "cp1252"];

/** How the uploaded files are read. Changing it needs no second upload. */
export function ImportOptions({
  used,
  onChange,
}: {
  used: Partial<Options>;
  onChange(options: Options): void;
}) {
  const { video = null, encoding = null, first_number = null } = used;
  const [options, setOptions] = useState<Options>({ video, encoding, first_number });
  return (
    <Group align="flex-end" gap="xs" wrap="nowrap">
      <FootageSelect
        label="Put the labels on"
        none="The footage that they name, or new photographs"
        size="xs"
        flex={1}
        value={options.video}
        onChange={(chosen) => onChange({ ...options, video: chosen })}
      />
      <NumberInput
        label="Number in the first frame's name"
        placeholder="Automatic"
        size="xs"
        w={200}
        min={0}
        allowDecimal={false}
        hideControls
        value={options.first_number ?? ""}
        onChange={(typed) => setOptions({ ...options, first_number: typed === "" ? null : Number(typed) })}
      />
      <Autocomplete
        label="Text encoding"
        placeholder="UTF-8"
        size="xs"
        w={130}
        data={ENCODINGS}
        value={options.encoding ?? ""}
        onChange={(typed) => setOptions({ ...options, encoding: typed || null })}
      />
      <Button variant="default" size="xs" onClick={() => onChange(options)}>
        Check again
      </Button>
    </Group>
  );
}
