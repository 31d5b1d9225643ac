import { useLayoutEffect, useRef } from "react";

export interface Shortcut {
  /** Such as "a", "ArrowLeft", "Space", "]", "Ctrl+Shift+z" or "Alt+m". Ctrl also means ⌘. */
  keys: string[];
  label: string;
  run(event: KeyboardEvent): void;
  /** Still listed under `?`, but the key goes to whoever else wants it. */
  disabled?: boolean;
}

type Group = { current: { title: string; shortcuts: Shortcut[] } };
type Keystroke = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

const groups: Group[] = [];

export const splitKeys = (keys: string): string[] => keys.split(/\+(?=.)/);

export function matches(keys: string, event: Keystroke): boolean {
  const parts = splitKeys(keys);
  const key = parts.at(-1)?.replace("Space", " ").toLowerCase() ?? "";
  const ctrl = event.ctrlKey || event.metaKey;
  // Layouts differ in which symbols need Shift or AltGr, and AltGr may arrive as Ctrl+Alt.
  if (parts.length === 1 && /^[^a-z ]$/.test(key)) return event.key === key && (!ctrl || event.altKey);
  // On a Mac, Alt changes the letter that is typed.
  const typed = event.altKey && event.code.startsWith("Key") ? event.code.slice(3) : event.key;
  return (
    typed?.toLowerCase() === key &&
    ctrl === parts.includes("Ctrl") &&
    event.altKey === parts.includes("Alt") &&
    event.shiftKey === parts.includes("Shift")
  );
}

/** Binds keys while the component is mounted, and lists them under `?`. The newest binding of a key wins. */
export function useShortcuts(title: string, shortcuts: Shortcut[]): void {
  const group = useRef({ title, shortcuts });
  group.current = { title, shortcuts };
  // Before the browser paints: a key pressed at what is already on screen must not be lost.
  useLayoutEffect(() => {
    groups.unshift(group);
    return () => void groups.splice(groups.indexOf(group), 1);
  }, []);
}

export function listShortcuts(): Map<string, Shortcut[]> {
  const listed = new Map<string, Shortcut[]>();
  for (const { current } of groups.toReversed()) {
    listed.set(current.title, [...(listed.get(current.title) ?? []), ...current.shortcuts]);
  }
  return listed;
}

const TAKES_ALL_KEYS =
  "input:not([type=checkbox],[type=radio]), textarea, select, [contenteditable], [role=dialog], [role=menu]";
const CONTROL_KEYS = /^( |Enter)$/;

/** Returns the function that stops listening. */
export function listenForShortcuts(): () => void {
  const listening = new AbortController();
  // Space and Enter belong to a control that was tabbed to, but not to one that was last clicked.
  let tabbedTo: EventTarget | null = null;
  const onFocus = ({ target }: FocusEvent) => {
    tabbedTo = target instanceof Element && target.matches("a, button, input") ? target : null;
    if (target instanceof Element && !target.matches(":focus-visible")) tabbedTo = null;
  };
  const onKey = (event: KeyboardEvent) => {
    const { target } = event;
    if (event.defaultPrevented || (target instanceof Element && target.closest(TAKES_ALL_KEYS))) return;
    if (target === tabbedTo && (CONTROL_KEYS.test(event.key) || isRadioArrow(event))) return;
    const shortcut = groups
      .flatMap((group) => group.current.shortcuts)
      .find(({ keys, disabled }) => !disabled && keys.some((each) => matches(each, event)));
    if (!shortcut) return;
    event.preventDefault();
    shortcut.run(event);
  };
  window.addEventListener("focusin", onFocus, { signal: listening.signal });
  window.addEventListener("keydown", onKey, { signal: listening.signal });
  return () => listening.abort();
}

const isRadioArrow = ({ target, key }: KeyboardEvent) =>
  target instanceof HTMLInputElement && target.type === "radio" && key.startsWith("Arrow");
