import { Button, Code, Group, PasswordInput, Text, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { api, INLINE_ERROR, refresh } from "@/api/client";
import { useUser } from "@/app/context";
import { Card } from "@/ui/Card";
import { CopyField } from "@/ui/CopyField";
import { Form } from "@/ui/Form";
import { dateTime } from "@/ui/format";
import { NewPassword } from "@/ui/NewPassword";
import { Page } from "@/ui/Page";

export default function Account() {
  const user = useUser();
  const change = api.useMutation("post", "/api/password/", {
    ...INLINE_ERROR,
    onSuccess: () => notifications.show({ message: "Your password is changed." }),
  });
  return (
    <Page title={user.display_name} lead={`You sign in as ${user.username}.`} width={640}>
      <Card title="Password">
        <Form
          key={String(change.isSuccess)}
          mutation={change}
          action="Change password"
          onSubmit={({ current_password, password }) =>
            change.mutate({ body: { current_password, password } })
          }
        >
          <input autoComplete="username" value={user.username} readOnly hidden />
          <PasswordInput
            name="current_password"
            label="Current password"
            autoComplete="current-password"
            required
          />
          <NewPassword label="New password" />
        </Form>
      </Card>
      <Tokens />
    </Page>
  );
}

function Tokens() {
  const onSuccess = () => refresh("/api/tokens/");
  const { data: tokens } = api.useQuery("get", "/api/tokens/");
  const create = api.useMutation("post", "/api/tokens/", { ...INLINE_ERROR, onSuccess });
  const revoke = api.useMutation("delete", "/api/tokens/{token_id}/", { onSuccess });
  const lead = (
    <>
      A script acts as you when it sends <Code>Authorization: Bearer TOKEN</Code>.
    </>
  );
  return (
    <Card title="API tokens" lead={lead}>
      {tokens?.map(({ id, name, created_at }) => (
        <Group key={id} wrap="nowrap">
          <Text flex={1} truncate>
            {name}
          </Text>
          <Text size="xs" c="dimmed">
            {dateTime(created_at)}
          </Text>
          <Button
            size="compact-sm"
            variant="subtle"
            color="red"
            onClick={() => revoke.mutate({ params: { path: { token_id: id } } }, { onSuccess: create.reset })}
          >
            Revoke
          </Button>
        </Group>
      ))}
      {create.data ? (
        <CopyField label="Copy the token now; it is not shown again" value={create.data.secret} />
      ) : (
        <Form
          mutation={create}
          action="Make a token"
          onSubmit={({ name }) => create.mutate({ body: { name } })}
        >
          <TextInput name="name" label="What it is for" placeholder="Notebook on my laptop" required />
        </Form>
      )}
    </Card>
  );
}
