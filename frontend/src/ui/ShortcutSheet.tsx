import { Box, Group, Modal, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconKeyboard } from "@tabler/icons-react";
import { useLayoutEffect } from "react";
import { Keys } from "./Keys";
import { SectionTitle } from "./Section";
import { listenForShortcuts, listShortcuts, useShortcuts } from "./shortcuts";
import { ToolButton } from "./ToolButton";

export function ShortcutSheet() {
  const [opened, { open, close }] = useDisclosure();
  useLayoutEffect(listenForShortcuts, []);
  useShortcuts("Everywhere", [{ keys: ["?"], label: "List the keys of this screen", run: open }]);
  return (
    <>
      <ToolButton label="Keyboard shortcuts" keys="?" icon={IconKeyboard} onClick={open} />
      <Modal opened={opened} onClose={close} title="Keyboard shortcuts" size={820}>
        <Box style={{ columns: "300px", columnGap: 40 }}>
          {[...listShortcuts()].map(([title, shortcuts]) => (
            <Box key={title} pb="md" style={{ breakInside: "avoid" }}>
              <SectionTitle>{title}</SectionTitle>
              {shortcuts.map(({ label, keys }) => (
                <Group key={label} justify="space-between" wrap="nowrap" mt={5}>
                  <Text size="sm">{label}</Text>
                  <Group gap="xs" wrap="nowrap">
                    {keys.map((each) => (
                      <Keys key={each} keys={each} />
                    ))}
                  </Group>
                </Group>
              ))}
            </Box>
          ))}
        </Box>
      </Modal>
    </>
  );
}
