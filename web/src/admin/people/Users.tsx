import { KeyRound, Pencil, Trash2, UserPlus, Users as UsersIcon } from "lucide-react";
import { useState } from "react";
import { api, unwrap } from "../../api/client";
import { useSession } from "../../api/session";
import { counted } from "../../lib/words";
import {
  Chips,
  Confirm,
  EmptyCard,
  matches,
  NoMatch,
  Records,
  reload,
  Section,
  useDialog,
  useMore,
} from "../../manage";
import { Badge, Button, Loaded, Menu, SearchField } from "../../ui";
import { formatCost } from "../activity/figures";
import { useUsers, type User } from "./directory";
import { PasswordForm, UserForm } from "./UserForm";

async function removeUser({ id }: User) {
  await unwrap(api.DELETE("/api/v1/users/{user}", { params: { path: { user: id } } }));
  await reload(["users"], ["keys"], ["sources"]);
}

function signInOf({ issuer, has_password }: User): string {
  if (issuer) return issuer === "open-webui" ? "Open WebUI" : "Single sign-on";
  return has_password ? "Password" : "API keys only";
}

function budgetOf({ daily_tokens: tokens, daily_cost: cost }: User): string {
  const parts = [
    typeof tokens === "number" && counted(tokens, "token"),
    typeof cost === "number" && `a cost of ${formatCost(cost)}`,
  ];
  return parts.filter(Boolean).join(", ");
}

export function Users() {
  const [users, self] = [useUsers(), useSession().me?.user];
  const { dialog, open, close } = useDialog();
  const [search, setSearch] = useState("");
  const all = users.data ?? [];
  const [shown, more] = useMore(all.filter((it) => matches(search, [it.name, ...it.groups])));

  const menu = (user: User) => {
    const confirm = (
      <Confirm
        title={`Remove ${user.name}?`}
        verb="Remove"
        typed={user.name}
        action={() => removeUser(user)}
        done={`${user.name} is removed`}
        onClose={close}
      >
        Their keys, conversations and memories are deleted for good. So are their sources, even
        those that they share with others.
      </Confirm>
    );
    const edit = {
      label: "Edit",
      icon: Pencil,
      onSelect: () => open(<UserForm user={user} onClose={close} />),
    };
    const setPassword = {
      label: "Set a password",
      icon: KeyRound,
      onSelect: () => open(<PasswordForm user={user} onClose={close} />),
    };
    const forOthers = [
      // The server keeps no password for someone who signs in elsewhere.
      ...(user.issuer ? [] : [setPassword]),
      {
        label: "Remove",
        icon: Trash2,
        danger: true,
        separated: true,
        onSelect: () => open(confirm),
      },
    ];
    return (
      <Menu
        label={`Actions for ${user.name}`}
        items={user.id === self?.id ? [edit] : [edit, ...forOthers]}
      />
    );
  };

  const table = (
    <Records<User>
      label="Users"
      rows={shown}
      rowKey={(it) => it.id}
      columns={[
        {
          header: "Name",
          cell: (it) => (
            <span className="row">
              <span className="avatar initial" aria-hidden>
                {[...it.name][0]?.toUpperCase()}
              </span>
              <span className="record-name">{it.name}</span>
              {it.id === self?.id && <span className="muted small">you</span>}
            </span>
          ),
        },
        {
          header: "Role",
          cell: (it) => (it.is_admin ? <Badge tone="accent">Admin</Badge> : <Badge>Member</Badge>),
        },
        { header: "Groups", minor: true, cell: (it) => <Chips values={it.groups} /> },
        { header: "Signs in with", minor: true, cell: signInOf },
        {
          header: "Daily budget",
          minor: true,
          cell: (it) => budgetOf(it) || <span className="muted">Default</span>,
        },
        { header: "Actions", unlabelled: true, end: true, cell: menu },
      ]}
    />
  );
  const actions = (
    <>
      {(all.length > 8 || search) && (
        <SearchField
          label="Search users"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <Button variant="primary" icon={UserPlus} onClick={() => open(<UserForm onClose={close} />)}>
        Add a user
      </Button>
    </>
  );
  return (
    <Section
      title="Users"
      description="Who can sign in. Groups and attributes decide which shares and policies apply to them."
      actions={actions}
    >
      <Loaded query={users}>
        {() =>
          all.length === 0 ? (
            <EmptyCard icon={UsersIcon} title="No users yet">
              Anyone at this computer can use Querent. Add yourself first, and from then on everyone
              must sign in.
            </EmptyCard>
          ) : shown.length === 0 ? (
            <NoMatch />
          ) : (
            table
          )
        }
      </Loaded>
      {more}
      {dialog}
    </Section>
  );
}
