import { expect, test } from "vitest";
import { matches } from "./shortcuts";

const plain = { code: "", ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };

test.each([
  ["Ctrl+z", { key: "z", metaKey: true }, true],
  ["Ctrl+z", { key: "Z", ctrlKey: true, shiftKey: true }, false],
  ["a", { key: "A" }, true], // Caps Lock.
  ["a", { key: "a", ctrlKey: true }, false],
  ["Alt+m", { key: "µ", code: "KeyM", altKey: true }, true], // A Mac.
  ["]", { key: "]", ctrlKey: true, altKey: true }, true], // AltGr on a German keyboard.
  ["?", { key: "?", shiftKey: true }, true],
  ["+", { key: "+", ctrlKey: true }, false], // The browser's own zoom.
  ["Space", { key: " " }, true],
])("%s against %o is %s", (keys, event, expected) => {
  expect(matches(keys, { ...plain, ...event })).toBe(expected);
});
