import { useDebouncedValue } from "@mantine/hooks";

const REST_MS = 120;

/** False while `key` keeps changing, so that someone who holds a key down does not flood the server. */
export function useRested(key: string): boolean {
  return useDebouncedValue(key, REST_MS, { leading: true })[0] === key;
}
