import { Divider } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { IconHash, IconLine, IconPolygon, IconRoute } from "@tabler/icons-react";
import { type ReactNode, useEffect } from "react";
import type { TrackLayer } from "@/canvas/trackLayer";
import { useShortcuts } from "@/ui/shortcuts";
import { ToolButton } from "@/ui/ToolButton";

const OVERLAYS = [
  { name: "outlines", label: "Outlines", key: "o", icon: IconPolygon },
  { name: "ids", label: "Ids", key: "i", icon: IconHash },
  { name: "axes", label: "Long axes", key: "l", icon: IconLine },
  { name: "trails", label: "Trails", key: "t", icon: IconRoute },
] as const;

/** Buttons and keys for what is drawn on each grain. The choice is remembered. `children` are further tools. */
export function OverlayTools({ layer, children }: { layer: TrackLayer; children?: ReactNode }) {
  const [shown, setShown] = useLocalStorage({
    key: "overlays",
    defaultValue: { outlines: true, ids: false, axes: true, trails: true },
    getInitialValueInEffect: false,
  });
  const toggle = (name: keyof typeof shown) => setShown({ ...shown, [name]: !shown[name] });
  useEffect(() => layer.setLook(shown), [layer, shown]);
  useShortcuts(
    "Show or hide",
    OVERLAYS.map(({ name, label, key }) => ({ keys: [key], label, run: () => toggle(name) })),
  );
  return (
    <>
      {OVERLAYS.map(({ name, label, key, icon }) => (
        <ToolButton
          key={name}
          {...{ label, icon }}
          keys={key}
          side="right"
          active={shown[name]}
          onClick={() => toggle(name)}
        />
      ))}
      {children && <Divider my={4} color="dark.5" />}
      {children}
    </>
  );
}
