import { Group, Text } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { Fragment, type ReactNode, Suspense } from "react";
import { Link, NavLink, Outlet } from "react-router";
import { Waiting } from "@/ui/Loaded";
import { ShortcutSheet } from "@/ui/ShortcutSheet";
import classes from "./Frame.module.css";
import logo from "./logo.svg";
import { screens } from "./screens";
import { UserMenu } from "./UserMenu";

interface Props {
  crumbs: { label: string; to: string }[];
  tabs?: ReactNode;
  status?: ReactNode;
  /** In place of the screen that the address names. */
  children?: ReactNode;
}

/** The one bar above every screen: where you are, where you can go, and what is running. */
export function Frame({ crumbs, tabs, status, children }: Props) {
  useDocumentTitle([...new Set([...crumbs.map(({ label }) => label).reverse(), "GranReview"])].join(" · "));
  return (
    <div className={classes.frame}>
      <header className={classes.bar}>
        <Group component="nav" aria-label="Breadcrumb" gap={8} wrap="nowrap">
          <Link to="/" aria-label="All projects" style={{ display: "flex" }}>
            <img src={logo} alt="" width={24} height={24} />
          </Link>
          {crumbs.map(({ label, to }, index) => (
            <Fragment key={to}>
              {index > 0 && <Text c="dark.3">/</Text>}
              <Link to={to} title={label} className={classes.crumb}>
                {label}
              </Link>
            </Fragment>
          ))}
        </Group>
        <nav aria-label="Screens" className={classes.tabs}>
          {tabs}
        </nav>
        <Group gap={6} justify="flex-end" wrap="nowrap">
          {screens.map(({ barItem: Item, scope, path }) => Item && <Item key={scope + path} />)}
          {status}
          <ShortcutSheet />
          <UserMenu />
        </Group>
      </header>
      <main className={classes.main}>
        <Suspense fallback={<Waiting />}>{children ?? <Outlet />}</Suspense>
      </main>
    </div>
  );
}

export function Tab({
  children,
  ...link
}: {
  to: string;
  end?: boolean;
  title?: string;
  children: ReactNode;
}) {
  return (
    <NavLink {...link} className={`${classes.tab} mantine-focus-auto`}>
      {children}
    </NavLink>
  );
}
