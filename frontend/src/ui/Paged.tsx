import { Pagination } from "@mantine/core";
import { type ReactNode, useMemo, useState } from "react";
import { capitalise } from "./format";

interface Props<Item> {
  list: Item[];
  size: number;
  children(page: Item[]): ReactNode;
}

/** A long list, one page at a time. */
export function Paged<Item>({ list, size, children }: Props<Item>) {
  const [chosen, setChosen] = useState(1);
  const total = Math.ceil(list.length / size);
  const page = Math.min(chosen, total);
  const shown = useMemo(() => list.slice((page - 1) * size, page * size), [list, page, size]);
  return (
    <>
      {children(shown)}
      {total > 1 && (
        <Pagination
          total={total}
          value={page}
          onChange={setChosen}
          size="sm"
          mx="auto"
          getControlProps={(control) => ({ "aria-label": `${capitalise(control)} page` })}
        />
      )}
    </>
  );
}
