import { Anchor, Modal, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { Outlet } from "react-router";
import { api } from "@/api/client";
import type { User } from "@/api/types";
import { Loaded } from "@/ui/Loaded";
import { useTabs } from "./access";
import { UserContext } from "./context";
import { Frame, Tab } from "./Frame";
import { NotLoaded } from "./NotLoaded";
import { SignInForm, SignInPage } from "./SignIn";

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
        <Text size="sm" c="dimmed" mb="sm">
          Your login has expired. This page stays as it is.{" "}
          <Anchor href="/" inherit>
            Sign in as someone else
          </Anchor>
        </Text>
        <SignInForm username={lastUser.username} />
      </Modal>
    </UserContext>
  );
}

export function SiteFrame({ children }: { children?: ReactNode }) {
  const tabs = useTabs("site");
  return (
    <Frame
      crumbs={[{ label: "GranReview", to: "/" }]}
      tabs={tabs.map(({ label, path }) => (
        <Tab key={path} to={`/${path}`} end={!path}>
          {label}
        </Tab>
      ))}
      status={<NotLoaded />}
    >
      {children}
    </Frame>
  );
}
