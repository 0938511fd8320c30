import { Redirect, Route, Switch } from "wouter";
import { useSession } from "../api/session";
import { useTabbedPage } from "../manage";
import { NavTabs, Page } from "../ui";
import { AuditLog } from "./activity/AuditLog";
import { Jobs } from "./activity/Jobs";
import { TracePage } from "./activity/TracePage";
import { Traces } from "./activity/Traces";
import { Usage } from "./activity/Usage";
import "./admin.css";
import { Account } from "./people/Account";
import { Keys } from "./people/Keys";
import { Users } from "./people/Users";
import { PolicyPage } from "./policy/PolicyPage";
import { SourceList } from "./sources/SourceList";
import { SourcePage, WithSource } from "./sources/SourcePage";

export default function AdminPages() {
  useTabbedPage();
  const { isAdmin, isOpen } = useSession();
  const pages = [
    { href: "/sources", label: "Sources", View: SourceList },
    isAdmin && { href: "/users", label: "Users", View: Users },
    !isOpen && { href: "/keys", label: "API keys", View: Keys },
    { href: "/usage", label: "Usage", View: Usage },
    { href: "/traces", label: "Traces", View: Traces },
    { href: "/jobs", label: "Jobs", View: Jobs },
    isAdmin && { href: "/audit", label: "Audit log", View: AuditLog },
    !isOpen && { href: "/account", label: "Account", View: Account },
  ].filter((it) => it !== false);
  return (
    <Page
      title="Settings"
      description={
        isAdmin
          ? "Sources, people, and what the server has been doing."
          : "Your sources, your keys and your activity."
      }
    >
      <NavTabs label="Settings" tabs={pages} />
      <Switch>
        {pages.map(({ href, View }) => (
          <Route key={href} path={href} component={View} />
        ))}
        <Route<{ id: string }> path="/sources/:id">
          {({ id }) => <WithSource id={id} View={SourcePage} />}
        </Route>
        <Route<{ id: string }> path="/sources/:id/policy">
          {({ id }) => <WithSource id={id} View={PolicyPage} />}
        </Route>
        <Route<{ id: string }> path="/traces/:id">{({ id }) => <TracePage id={id} />}</Route>
        <Redirect to="/sources" replace />
      </Switch>
    </Page>
  );
}
