import { distinctColour } from "@/canvas/colours";
import classes from "./Projects.module.css";

const GOLDEN_ANGLE_DEG = 137.508;
const CORNERS = 8;

/** A pebble's outline, different for each `seed`. */
function outline(seed: number): string {
  return Array.from({ length: CORNERS }, (_, corner) => {
    const angle = (2 * Math.PI * corner) / CORNERS;
    const radius = 1 + 0.16 * Math.sin(seed * 7 + corner * corner);
    return `${22 * radius * Math.cos(angle)},${18.5 * radius * Math.sin(angle)}`;
  }).join(" ");
}

/** Outlined grains, packed like the seeds of a sunflower. */
export function GrainsDrawing() {
  const seeds = Array.from({ length: 70 }, (_, index) => index + 1);
  return (
    <svg
      viewBox="-220 -135 400 270"
      className={classes.grains}
      aria-hidden="true"
      preserveAspectRatio="xMidYMid slice"
    >
      {seeds.map((seed) => (
        <g
          key={seed}
          transform={`rotate(${seed * GOLDEN_ANGLE_DEG}) translate(${30 * Math.sqrt(seed)}) rotate(${seed * 53})`}
          stroke={distinctColour(seed)}
          strokeLinejoin="round"
          opacity={0.85}
        >
          <polygon points={outline(seed)} fill={distinctColour(seed)} fillOpacity={0.08} strokeWidth={1.3} />
          <path d="M0 0h13" opacity={0.7} />
          <circle r={1.2} fill={distinctColour(seed)} />
        </g>
      ))}
    </svg>
  );
}
