import { useQuery } from "@tanstack/react-query";
import { Globe, Trash2, User, UserPlus, Users } from "lucide-react";
import { useId, useState } from "react";
import { api, queryClient, unwrap } from "../../api/client";
import { useSession } from "../../api/session";
import type { Source } from "../../api/sources";
import { Confirm, Item, Items, Section, Suggestions, useDialog } from "../../manage";
import { Button, FormDialog, IconButton, Loaded, Notice, Select, TextField, toast } from "../../ui";
import { useDirectory } from "../people/directory";
import { EVERYONE, usePolicies } from "../policy/Policies";
import { isServersOwn } from "./SourceList";

const SHARE = "/api/v1/sources/{source}/shares/{with}";

async function setShared(source: Source, grantee: string, isShared: boolean) {
  const params = { path: { source: source.id, with: grantee } };
  const shares = await unwrap(
    isShared ? api.PUT(SHARE, { params }) : api.DELETE(SHARE, { params }),
  );
  queryClient.setQueryData(["shares", source.id], shares);
}

function granteeOf(grantee: string) {
  const name = grantee.slice(grantee.indexOf(":") + 1);
  if (grantee.startsWith("user:")) return { name, icon: User };
  if (grantee.startsWith("group:")) return { name: `The group ${name}`, icon: Users };
  return { name: "Everyone who can sign in", icon: Globe };
}

export function Sharing({ source }: { source: Source }) {
  const { isOpen } = useSession();
  const { dialog, open, close } = useDialog();
  const shares = useQuery({
    queryKey: ["shares", source.id],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/sources/{source}/shares", { params: { path: { source: source.id } } }),
      ),
  });
  const item = ({ with: grantee }: { with: string }) => {
    const { name, icon } = granteeOf(grantee);
    const confirm = (
      <Confirm
        title="Stop sharing?"
        quote={name}
        verb="Stop sharing"
        action={() => setShared(source, grantee, false)}
        done="The share is removed"
        onClose={close}
      >
        Unless another share covers them, they can no longer ask {source.name}, and the rows of
        their past answers are withheld.
      </Confirm>
    );
    const action = (
      <IconButton
        small
        icon={Trash2}
        label={`Stop sharing: ${name}`}
        onClick={() => open(confirm)}
      />
    );
    return <Item key={grantee} icon={icon} title={name} actions={action} />;
  };
  const share = (
    <Button icon={UserPlus} onClick={() => open(<ShareForm source={source} onClose={close} />)}>
      Share
    </Button>
  );
  const only = isServersOwn(source) ? "Only admins" : "Only you";
  return (
    <Section
      title="Sharing"
      description="Who else can ask this source. They cannot change it."
      actions={source.is_registered && !isOpen && share}
    >
      {source.is_offered && (
        <Notice icon={Globe}>
          The server was started with this source, so every user can ask it.
        </Notice>
      )}
      <Loaded query={shares} lines={2}>
        {({ shares }) => (
          <Items empty={source.is_offered ? undefined : `${only} can ask it.`}>
            {shares.map(item)}
          </Items>
        )}
      </Loaded>
      {dialog}
    </Section>
  );
}

function ShareForm({ source, onClose }: { source: Source; onClose: () => void }) {
  const list = useId();
  const { names, groups } = useDirectory();
  const policies = usePolicies(source).data;
  const [kind, setKind] = useState("user");
  const [name, setName] = useState("");
  const share = async () => {
    await setShared(source, kind === EVERYONE ? kind : `${kind}:${name.trim()}`, true);
    toast(`${source.name} is shared`);
  };
  return (
    <FormDialog
      title={`Share ${source.name}`}
      submitLabel="Share"
      onSubmit={share}
      onClose={onClose}
    >
      <Select label="With" value={kind} onChange={(event) => setKind(event.target.value)}>
        <option value="user">A person</option>
        <option value="group">A group</option>
        <option value={EVERYONE}>Everyone who can sign in</option>
      </Select>
      {kind !== EVERYONE && (
        <TextField
          label={kind === "user" ? "Username" : "Group"}
          hint={kind === "group" && "Capital letters count."}
          required
          list={list}
          autoComplete="off"
          autoCapitalize="none"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      )}
      <Suggestions id={list} values={kind === "user" ? names : groups} />
      {policies?.some((it) => it.group === EVERYONE) ? (
        <Notice>The policy for everyone will limit what they see.</Notice>
      ) : (
        <Notice tone="warn">
          They will see every table, column and row
          {policies?.length ? ", unless they are in a group that has a policy" : ""}. To hold some
          back, add a policy first.
        </Notice>
      )}
    </FormDialog>
  );
}
