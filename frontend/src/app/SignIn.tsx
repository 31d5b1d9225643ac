import { Center, Code, Group, Paper, PasswordInput, Stack, Text, TextInput, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { api, INLINE_ERROR, queries } from "@/api/client";
import { Form } from "@/ui/Form";
import logo from "./logo.svg";

/** The page around the forms that come before signing in. */
export function Doorway({
  title,
  lead,
  children,
}: {
  title: string;
  lead?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <Center component="main" mih="100dvh" p="md" bg="dark.8">
      <Stack w={400} gap="lg" pb={40}>
        <Group gap="xs" justify="center">
          <img src={logo} alt="" width={34} height={34} />
          <Text fz={22} fw={600}>
            GranReview
          </Text>
        </Group>
        <Paper withBorder p="xl">
          <Title order={1} fz="xl">
            {title}
          </Title>
          <Text c="dimmed" size="sm" mt={4} mb={children ? "md" : 0}>
            {lead}
          </Text>
          {children}
        </Paper>
      </Stack>
    </Center>
  );
}

export function SignInForm({ username }: { username?: string }) {
  const signIn = api.useMutation("post", "/api/session/", {
    ...INLINE_ERROR,
    onSuccess: () => queries.invalidateQueries(),
  });
  return (
    <Form
      mutation={signIn}
      action="Sign in"
      wide
      onSubmit={({ username, password }) => signIn.mutate({ body: { username, password } })}
    >
      <TextInput
        name="username"
        label="User name"
        autoComplete="username"
        autoFocus={!username}
        defaultValue={username}
        readOnly={Boolean(username)}
        required
      />
      <PasswordInput
        name="password"
        label="Password"
        autoComplete="current-password"
        data-autofocus
        required
      />
    </Form>
  );
}

export function SignInPage({ needsSetup }: { needsSetup: boolean }) {
  if (needsSetup) {
    const lead = (
      <>
        There is no account yet. Open the one-time link that <Code>./run</Code> printed in its terminal to
        create the first administrator.
      </>
    );
    return <Doorway title="Almost ready" lead={lead} />;
  }
  return (
    <Doorway
      title="Sign in"
      lead="Forgot your password? An administrator can give you a link to set a new one."
    >
      <SignInForm />
    </Doorway>
  );
}
