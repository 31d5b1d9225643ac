import { alpha, type CSSVariablesResolver, createTheme } from "@mantine/core";

export const theme = createTheme({
  fontFamily: "Hyphen, 'Inter Variable', system-ui, sans-serif",
  primaryColor: "accent",
  primaryShade: 5,
  autoContrast: true,
  black: "#0c1413",
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  radius: { sm: "4px", md: "6px", lg: "10px" },
  fontSizes: { xs: "0.75rem", sm: "0.8125rem", md: "0.875rem", lg: "1rem", xl: "1.125rem" },
  fontWeights: { medium: "500" },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.375rem" }, h2: { fontSize: "1rem" }, h3: { fontSize: "0.875rem" } },
  },
  colors: {
    dark: [
      "#e6e6e7",
      "#c2c2c5",
      "#a6a6ab",
      "#77777c",
      "#36363a",
      "#2b2b2e",
      "#222224",
      "#19191b",
      "#141415",
      "#0f0f10",
    ],
    accent: [
      "#e4faf7",
      "#c3f1eb",
      "#9ce5dc",
      "#77d9cd",
      "#5acfc0",
      "#45c4b4",
      "#38b0a1",
      "#2a9184",
      "#1e7268",
      "#13544c",
    ],
  },
  components: {
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Alert: { defaultProps: { p: "sm" } },
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 500 } },
    Button: { styles: { label: { fontWeight: 550 } } },
    InputWrapper: {
      defaultProps: { inputWrapperOrder: ["label", "input", "description", "error"] },
      styles: { label: { marginBottom: 3 }, required: { display: "none" } },
    },
    Menu: { defaultProps: { shadow: "md", position: "bottom-end" } },
    // They are searchable, and draw every option even while closed.
    MultiSelect: { defaultProps: { limit: 100 } },
    Modal: {
      defaultProps: { centered: true, radius: "lg", closeButtonProps: { "aria-label": "Close" } },
      styles: {
        content: { border: "1px solid var(--mantine-color-dark-4)" },
        title: { fontWeight: 600, fontSize: "1rem" },
      },
    },
    Notification: { defaultProps: { closeButtonProps: { "aria-label": "Hide this message" } } },
    Paper: { defaultProps: { radius: "lg" } },
    Select: { defaultProps: { allowDeselect: false, checkIconPosition: "right" } },
    Table: { defaultProps: { verticalSpacing: "xs", horizontalSpacing: "md" } },
    Tooltip: { defaultProps: { openDelay: 350, color: "dark.4", fz: "xs", multiline: true, maw: 320 } },
  },
});

/** Mantine's own "light" fills are darker than our surfaces, so a chosen tool or a badge looks like a hole. */
const tintsOf = ([name, shades]: [string, readonly string[]]) => [
  [`--mantine-color-${name}-light`, alpha(shades[4], 0.15)],
  [`--mantine-color-${name}-light-hover`, alpha(shades[4], 0.2)],
  [`--mantine-color-${name}-light-color`, shades[1]],
];

export const cssVariables: CSSVariablesResolver = ({ colors }) => ({
  variables: {
    "--bar-height": "46px",
    "--line": "1px solid var(--mantine-color-dark-5)",
    "--panel": "#1e1e20",
  },
  light: {},
  dark: Object.fromEntries(Object.entries(colors).flatMap(tintsOf)),
});
