import { Avatar, Menu, UnstyledButton } from "@mantine/core";
import { IconLogout, IconUser } from "@tabler/icons-react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { useUser } from "./context";

export function UserMenu() {
  const user = useUser();
  const name = user.name || user.username;
  // A fresh page, so that nothing of this person's stays in memory.
  const signOut = api.useMutation("delete", "/api/session/", { onSuccess: () => location.assign("/") });
  return (
    <Menu width={200}>
      <Menu.Target>
        <UnstyledButton aria-label="Your account" style={{ borderRadius: "50%" }}>
          <Avatar size={28} color="gray">
            <IconUser size={16} />
          </Avatar>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>{name}</Menu.Label>
        <Menu.Item component={Link} to="/account" leftSection={<IconUser size={16} />}>
          Account
        </Menu.Item>
        <Menu.Item leftSection={<IconLogout size={16} />} onClick={() => signOut.mutate({})}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
