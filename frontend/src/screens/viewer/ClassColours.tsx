import { IconPalette } from "@tabler/icons-react";
import { useEffect, useState } from "react";
import { distinctColour } from "@/canvas/colours";
import type { TrackLayer } from "@/canvas/trackLayer";
import type { Grain } from "@/canvas/trackWindow";
import { useShortcuts } from "@/ui/shortcuts";
import { ToolButton } from "@/ui/ToolButton";

/** Gives each class one colour, so that a grain in the wrong class stands out. */
export function ClassColours({ layer }: { layer: TrackLayer }) {
  const [byClass, setByClass] = useState(false);
  useEffect(() => {
    const classes: string[] = [];
    const indexOf = ({ shape: { label } }: Grain) => {
      if (!classes.includes(label)) classes.push(label);
      return classes.indexOf(label);
    };
    layer.setLook({ colourOf: (grain) => distinctColour(byClass ? indexOf(grain) : grain.id) });
  }, [layer, byClass]);
  const label = "Colour by class";
  const toggle = () => setByClass(!byClass);
  useShortcuts("Show or hide", [{ keys: ["c"], label, run: toggle }]);
  return (
    <ToolButton label={label} keys="c" side="right" icon={IconPalette} active={byClass} onClick={toggle} />
  );
}
