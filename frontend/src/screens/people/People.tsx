import { Badge, Button, Checkbox, Code, Menu, Modal, Table, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { api, client, dataOf, refresh, type Schemas } from "@/api/client";
import type { User } from "@/api/types";
import { CopyField } from "@/ui/CopyField";
import { FormDialog } from "@/ui/FormDialog";
import { ListTable } from "@/ui/ListTable";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Person } from "@/ui/Person";
import { RowMenu } from "@/ui/RowMenu";

type Invited = Schemas["InvitedUser"];

export default function People() {
  const users = api.useQuery("get", "/api/users/");
  const [inviting, { open, close }] = useDisclosure();
  const [invited, setInvited] = useState<Invited | null>(null);
  const invite = async ({ name, username, administrator }: Record<string, string>) => {
    const body = { name, username, is_administrator: Boolean(administrator) };
    setInvited(await dataOf(client.POST("/api/users/", { body })));
    await refresh("/api/users/");
  };
  return (
    <Page
      title="People"
      lead="Everyone who can sign in. They see a project once its supervisor adds them, under the project's Settings."
      width={860}
      actions={
        <Button leftSection={<IconPlus size={16} />} onClick={open}>
          Invite someone
        </Button>
      }
    >
      <Loaded query={users}>
        {(list) => (
          <ListTable headings={["Person", "Account", ""]}>
            {list.map((user) => (
              <PersonRow key={user.id} user={user} onLink={setInvited} />
            ))}
          </ListTable>
        )}
      </Loaded>
      {inviting && (
        <FormDialog title="Invite someone" action="Make their link" onSubmit={invite} onClose={close}>
          <TextInput name="name" label="Name" data-autofocus />
          <TextInput name="username" label="User name" description="They sign in with this." required />
          <Checkbox name="administrator" label="Administrator: manages people and sees every project" />
        </FormDialog>
      )}
      {invited && (
        <Modal
          opened
          onClose={() => setInvited(null)}
          title={`Send this to ${invited.user.display_name}`}
          size="lg"
        >
          <CopyField
            label="Link"
            value={`${location.origin}${invited.link}&user=${encodeURIComponent(invited.user.username)}`}
          />
          <Text size="sm" c="dimmed" mt="sm">
            It lets them choose a password for the user name {invited.user.username}. It works once, within a
            week.
          </Text>
          {/^(localhost|127\.|\[::1)/.test(location.hostname) && (
            <Text size="sm" c="yellow" mt="xs">
              This address works only on this computer. For colleagues, start the server with{" "}
              <Code>--host 0.0.0.0</Code>, and put this computer's name in the link.
            </Text>
          )}
        </Modal>
      )}
    </Page>
  );
}

function PersonRow({ user, onLink }: { user: User; onLink(invited: Invited): void }) {
  const params = { path: { user_id: user.id } };
  const link = api.useMutation("post", "/api/users/{user_id}/link/", { onSuccess: onLink });
  const change = api.useMutation("patch", "/api/users/{user_id}/", {
    onSuccess: () => refresh("/api/users/", "/api/session/"),
  });
  return (
    <Table.Tr>
      <Table.Td>
        <Person user={user} />
      </Table.Td>
      <Table.Td>
        <Badge color={user.is_active && user.is_administrator ? "accent" : "gray"}>
          {!user.is_active ? "Deactivated" : user.is_administrator ? "Administrator" : "Active"}
        </Badge>
      </Table.Td>
      <Table.Td>
        <RowMenu name={user.display_name}>
          <Menu.Item onClick={() => link.mutate({ params })}>Make a new-password link</Menu.Item>
          <Menu.Item
            onClick={() => change.mutate({ params, body: { is_administrator: !user.is_administrator } })}
          >
            {user.is_administrator ? "Remove as administrator" : "Make administrator"}
          </Menu.Item>
          <Menu.Item onClick={() => change.mutate({ params, body: { is_active: !user.is_active } })}>
            {user.is_active ? "Deactivate" : "Activate"}
          </Menu.Item>
        </RowMenu>
      </Table.Td>
    </Table.Tr>
  );
}
