import { Modal } from "@mantine/core";
import { useState } from "react";
import { Outlet } from "react-router";
import { api } from "@/api/client";
import type { User } from "@/api/types";
import { Loaded } from "@/ui/Loaded";
import { UserContext, useUser } from "./context";
import { Frame, Tab } from "./Frame";
import { SignInForm, SignInPage } from "./SignIn";
import { tabsIn } from "./screens";

/** Asks for a password in place, so that the address, and any unsaved work, survive an expired login. */
export function SignedIn() {
  const session = api.useQuery("get", "/api/session/");
  const [lastUser, setLastUser] = useState<User | null>(null);
  if (session.data?.user && session.data.user !== lastUser) setLastUser(session.data.user);
  if (!lastUser)
    return <Loaded query={session}>{(data) => <SignInPage needsSetup={data.needs_setup} />}</Loaded>;
  return (
    <UserContext value={lastUser}>
      <Outlet />
      <Modal
        opened={!session.data?.user}
        onClose={() => {}}
        withCloseButton={false}
        title="Sign in again"
        size="sm"
      >
        <SignInForm username={lastUser.username} />
      </Modal>
    </UserContext>
  );
}

export function SiteFrame() {
  const user = useUser();
  const tabs = tabsIn("site").filter(({ role }) => !role || user.is_administrator);
  return (
    <Frame
      crumbs={[{ label: "GranReview", to: "/" }]}
      tabs={tabs.map(({ label, path }) => (
        <Tab key={path} to={`/${path}`} end={!path}>
          {label}
        </Tab>
      ))}
    />
  );
}
