const MAX_FRAMES = 10_000;

/** Reads "0, 12, 100-400 every 50". Throws a sentence that says what is wrong. */
export function parseFrames(text: string, frameCount: number): number[] {
  const frames = new Set<number>();
  for (const part of text.split(/[,;]/).filter((each) => each.trim())) {
    const found = part.match(/^\s*(\d+)\s*(?:[-–]\s*(\d+)\s*(?:every\s*(\d+)\s*)?)?$/i);
    if (!found) throw new Error(`“${part.trim()}” is not a frame or a range such as 100-400 every 50.`);
    const [first, last, step] = [found[1], found[2] ?? found[1], found[3] ?? 1].map(Number);
    if (last < first || step < 1) throw new Error(`“${part.trim()}” holds no frames.`);
    if (last >= frameCount) throw new Error(`The last frame is ${frameCount - 1}.`);
    if (frames.size + (last - first) / step >= MAX_FRAMES) throw new Error("That is over 10,000 frames.");
    for (let frame = first; frame <= last; frame += step) frames.add(frame);
  }
  if (!frames.size) throw new Error("Name at least one frame.");
  return [...frames].sort((a, b) => a - b);
}
