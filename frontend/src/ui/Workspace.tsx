import type { ReactNode } from "react";
import classes from "./Workspace.module.css";

interface Props {
  tools?: ReactNode;
  side?: ReactNode;
  sideWidth?: number;
  below?: ReactNode;
  /** The picture, usually a `StageView`, and any `Hint` over it. */
  children: ReactNode;
}

/** The picture in the middle, tools on the left, the selection on the right, time and plots below. */
export function Workspace({ tools, side, sideWidth = 280, below, children }: Props) {
  return (
    <div className={classes.workspace}>
      {tools && (
        <div className={classes.tools} role="toolbar" aria-label="Tools" aria-orientation="vertical">
          {tools}
        </div>
      )}
      <div className={classes.picture}>{children}</div>
      {below && <div className={classes.below}>{below}</div>}
      {side && (
        <aside className={classes.side} style={{ width: sideWidth }}>
          {side}
        </aside>
      )}
    </div>
  );
}

/** One line over the picture that says what to do, or what is happening. */
export function Hint({ children }: { children: ReactNode }) {
  return (
    <div className={classes.hint} role="status">
      {children}
    </div>
  );
}
