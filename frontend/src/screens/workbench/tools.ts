import {
  type Icon,
  IconArrowsDiagonal,
  IconCircle,
  IconCircleOff,
  IconCrop,
  IconEraser,
  IconMessagePlus,
  IconPointer,
  IconPolygon,
  IconRectangle,
  IconScissors,
  IconWand,
} from "@tabler/icons-react";
import type { ToolName } from "@/labels/tools";

export const TOOLS: Record<ToolName, { label: string; keys: string; icon: Icon; hint: string }> = {
  select: {
    label: "Select and edit",
    keys: "v",
    icon: IconPointer,
    hint: "Click to select · Shift+drag selects a box · drag pans · the wheel zooms",
  },
  outline: {
    label: "Click to outline",
    keys: "s",
    icon: IconWand,
    hint: "Click a grain, or drag a box round it · Shift+click adds · Alt+click removes",
  },
  polygon: {
    label: "Polygon",
    keys: "p",
    icon: IconPolygon,
    hint: "Click corners or drag to trace · Enter finishes · with Shift or Alt, adds to or trims the selection",
  },
  circle: { label: "Circle", keys: "c", icon: IconCircle, hint: "Drag from the centre to the rim" },
  rectangle: { label: "Rectangle", keys: "r", icon: IconRectangle, hint: "Drag from corner to corner" },
  axis: {
    label: "Long axis",
    keys: "l",
    icon: IconArrowsDiagonal,
    hint: "Click a grain to propose its axis, or drag from end to end",
  },
  split: { label: "Split", keys: "Alt+m", icon: IconScissors, hint: "Drag a cut right across an outline" },
  erase: { label: "Erase", keys: "e", icon: IconEraser, hint: "Click a shape, or sweep over many" },
  region: {
    label: "Labelled region",
    keys: "g",
    icon: IconCrop,
    hint: "Drag a box in which you will outline every grain · training disregards the rest",
  },
  ignore: {
    label: "Region to ignore",
    keys: "i",
    icon: IconCircleOff,
    hint: "Click or trace round what training should disregard · Enter finishes",
  },
  comment: {
    label: "Pin a comment",
    keys: "n",
    icon: IconMessagePlus,
    hint: "Click the place that the comment is about",
  },
};
