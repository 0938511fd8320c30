import { useQuery } from "@tanstack/react-query";
import { Globe, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, queryClient, unwrap } from "../../api/client";
import { useSession } from "../../api/session";
import { Confirm, Item, Items, Section, useDialog } from "../../manage";
import { Button, FormDialog, IconButton, Loaded, TextField, toast } from "../../ui";

const queryKey = ["allowed-hosts"];

const readHosts = () => unwrap(api.GET("/api/v1/allowed-hosts"));

/** The list is replaced whole, so it is read afresh: another admin may have changed it. */
async function changeHosts(change: (hosts: string[]) => string[]) {
  const body = { hosts: change((await readHosts()).hosts) };
  queryClient.setQueryData(queryKey, await unwrap(api.PUT("/api/v1/allowed-hosts", { body })));
}

export function AllowedHosts() {
  const { isAdmin } = useSession();
  const allowed = useQuery({ queryKey, queryFn: readHosts });
  const { dialog, open, close } = useDialog();
  const remove = (host: string) =>
    open(
      <Confirm
        title={`Stop allowing ${host}?`}
        verb="Remove"
        action={() => changeHosts((hosts) => hosts.filter((it) => it !== host))}
        done="The host is removed"
        onClose={close}
      >
        Members’ sources at this host stop working until it is allowed again.
      </Confirm>,
    );
  const item = (host: string) => (
    <Item
      key={host}
      icon={Globe}
      title={host}
      actions={
        isAdmin && (
          <IconButton small icon={Trash2} label={`Remove ${host}`} onClick={() => remove(host)} />
        )
      }
    />
  );
  return (
    <Section
      title="Allowed hosts"
      description={
        isAdmin
          ? "Where members may connect a database. Admins may connect anywhere."
          : "Where you may connect a database. An admin keeps this list."
      }
      actions={
        isAdmin && (
          <Button icon={Plus} onClick={() => open(<HostForm onClose={close} />)}>
            Allow a host
          </Button>
        )
      }
    >
      <Loaded query={allowed} lines={2}>
        {({ hosts }) => (
          <Items empty="None yet. Members can still upload files.">{hosts.map(item)}</Items>
        )}
      </Loaded>
      {dialog}
    </Section>
  );
}

function HostForm({ onClose }: { onClose: () => void }) {
  const [host, setHost] = useState("");
  const save = async () => {
    await changeHosts((hosts) => [...new Set([...hosts, host.trim()])]);
    toast("The host is allowed");
  };
  return (
    <FormDialog
      title="Allow a host"
      description="Allow only databases that ask this server for a password."
      submitLabel="Allow"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Host"
        placeholder="db.example.com:5432"
        hint="A name, *.example.com, an address or a range such as 10.20.0.0/16. The port is optional."
        required
        autoCapitalize="none"
        spellCheck={false}
        value={host}
        onChange={(event) => setHost(event.target.value)}
      />
    </FormDialog>
  );
}
