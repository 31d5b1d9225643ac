import { TextInput } from "@mantine/core";
import { Navigate, useSearchParams } from "react-router";
import { api, INLINE_ERROR, refresh } from "@/api/client";
import { Doorway } from "@/app/SignIn";
import { Form } from "@/ui/Form";
import { NewPassword } from "@/ui/NewPassword";

export default function Setup() {
  const token = useSearchParams()[0].get("token") ?? "";
  const session = api.useQuery("get", "/api/session/");
  const setUp = api.useMutation("post", "/api/setup/", {
    ...INLINE_ERROR,
    onSuccess: () => refresh("/api/session/"),
  });
  if (session.data && !session.data.needs_setup) return <Navigate to="/" replace />;
  return (
    <Doorway
      title="Create the first account"
      lead="You will be this server's administrator, and can invite others."
    >
      <Form
        mutation={setUp}
        action="Create account"
        wide
        onSubmit={({ name, username, password }) =>
          setUp.mutate({ body: { token, name, username, password } })
        }
      >
        <TextInput name="name" label="Your name" autoComplete="name" autoFocus />
        <TextInput name="username" label="User name" autoComplete="username" required />
        <NewPassword />
      </Form>
    </Doorway>
  );
}
