import { useCallback } from "react";
import { useNavigate, useSearchParams } from "react-router";

/** A whole number kept in the address, such as `track`, so that a link or a reload shows the same view. */
export function useUrlNumber(name: string): [number | null, (value: number | null) => void] {
  const text = useSearchParams()[0].get(name) ?? "";
  const navigate = useNavigate();
  const set = useCallback(
    (value: number | null) => {
      // From the address itself: React's copy lags when two values are set at once.
      const search = new URLSearchParams(location.search);
      if (value === null) search.delete(name);
      else search.set(name, String(value));
      void navigate({ pathname: location.pathname, search: `${search}` }, { replace: true });
    },
    [name, navigate],
  );
  return [/^\d{1,9}$/.test(text) ? Number(text) : null, set];
}

/** One of some words, kept in the address. */
export function useUrlChoice<Choice extends string>(
  name: string,
  choices: readonly Choice[],
  usual = choices[0],
) {
  const [search, setSearch] = useSearchParams();
  const choose = (choice: string | null) =>
    setSearch({ ...Object.fromEntries(search), [name]: choice ?? usual }, { replace: true });
  return [choices.find((choice) => choice === search.get(name)) ?? usual, choose] as const;
}
