import { Avatar, Group, Text } from "@mantine/core";
import type { User } from "@/api/types";

export function Person({ user }: { user: User }) {
  return (
    <Group gap="sm" wrap="nowrap">
      <Avatar name={user.display_name} size={28} color="gray" />
      <Text fw={500}>{user.display_name}</Text>
      {user.name && (
        <Text size="sm" c="dimmed">
          {user.username}
        </Text>
      )}
    </Group>
  );
}
