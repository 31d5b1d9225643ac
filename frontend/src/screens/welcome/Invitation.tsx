import { Anchor, TextInput } from "@mantine/core";
import { Link, useSearchParams } from "react-router";
import { api, INLINE_ERROR } from "@/api/client";
import { Doorway } from "@/app/SignIn";
import { Form } from "@/ui/Form";
import { NewPassword } from "@/ui/NewPassword";

export default function Invitation() {
  const [search] = useSearchParams();
  const [token, username] = [search.get("token") ?? "", search.get("user")];
  const accept = api.useMutation("post", "/api/invitation/", {
    ...INLINE_ERROR,
    onSuccess: () => location.replace("/"),
  });
  return (
    <Doorway
      title="Choose your password"
      lead={
        <>
          This link works once, within a week. Afterwards you{" "}
          <Anchor component={Link} to="/" inherit>
            sign in
          </Anchor>{" "}
          with your user name.
        </>
      }
    >
      <Form
        mutation={accept}
        action="Save and sign in"
        wide
        onSubmit={({ password }) => accept.mutate({ body: { token, password } })}
      >
        {username && (
          <TextInput label="User name" autoComplete="username" value={username} readOnly variant="filled" />
        )}
        <NewPassword />
      </Form>
    </Doorway>
  );
}
