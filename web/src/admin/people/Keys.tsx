import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, unwrap, type Schemas } from "../../api/client";
import { useSession } from "../../api/session";
import { formatMoment } from "../../lib/words";
import { Confirm, EmptyCard, Records, reload, Section, useDialog, useMore } from "../../manage";
import {
  Badge,
  Button,
  Checkbox,
  CopyButton,
  Dialog,
  FormDialog,
  IconButton,
  Loaded,
  Notice,
  Select,
  TextField,
} from "../../ui";
import { DAY } from "../activity/figures";
import { useDirectory, UserFilter } from "./directory";

type Key = Schemas["KeySummary"];

async function revoke({ id }: Key) {
  await unwrap(api.DELETE("/api/v1/keys/{id}", { params: { path: { id } } }));
  await reload(["keys"]);
}

const hasExpired = ({ expires_at }: Key) => Date.parse(expires_at ?? "") < Date.now();

const momentOrNever = (moment?: string | null) =>
  moment ? formatMoment(moment) : <span className="muted">Never</span>;

export function Keys() {
  const { isAdmin } = useSession();
  const { dialog, open, close } = useDialog();
  const [user, setUser] = useState("");
  const [created, setCreated] = useState<string>();
  const keys = useQuery({
    queryKey: ["keys", isAdmin],
    queryFn: async () =>
      (await unwrap(api.GET("/api/v1/keys", { params: { query: { all: isAdmin } } }))).keys,
  });
  const [shown, more] = useMore(
    keys.data?.filter((it) => !user || it.user === user).reverse() ?? [],
  );

  const revokeButton = (key: Key) => {
    const name = key.name || `${key.prefix}…`;
    const confirm = (
      <Confirm
        title="Revoke this key?"
        quote={isAdmin ? `${name}, of ${key.user}` : name}
        verb="Revoke"
        action={() => revoke(key)}
        done="The key is revoked"
        onClose={close}
      >
        Whatever uses it stops working at once. This cannot be undone.
      </Confirm>
    );
    return (
      <IconButton small icon={Trash2} label={`Revoke ${name}`} onClick={() => open(confirm)} />
    );
  };
  const table = (
    <Records<Key>
      label="API keys"
      rows={shown}
      rowKey={(it) => it.id}
      columns={[
        {
          header: "Key",
          cell: (it) => (
            <>
              <div className="item-title">
                <span className="record-name">{it.name || "Unnamed"}</span>
                {it.open_webui && <Badge>Open WebUI</Badge>}
                {hasExpired(it) && <Badge tone="bad">Expired</Badge>}
              </div>
              <code className="muted">{it.prefix}…</code>
            </>
          ),
        },
        isAdmin && { header: "User", cell: (it) => it.user },
        { header: "Created", minor: true, cell: (it) => formatMoment(it.created_at) },
        { header: "Last used", minor: isAdmin, cell: (it) => momentOrNever(it.used_at) },
        { header: "Expires", minor: true, cell: (it) => momentOrNever(it.expires_at) },
        { header: "Actions", unlabelled: true, end: true, cell: revokeButton },
      ]}
    />
  );
  const form = <KeyForm onCreated={setCreated} onClose={close} />;
  return (
    <Section
      title="API keys"
      description="For scripts, MCP clients and OpenAI-compatible apps. A key can do all that its user can."
      actions={
        <>
          <UserFilter value={user} onChange={setUser} />
          <Button variant="primary" icon={Plus} onClick={() => open(form)}>
            Create a key
          </Button>
        </>
      }
    >
      <Loaded query={keys}>
        {() =>
          shown.length > 0 ? (
            table
          ) : (
            <EmptyCard icon={KeyRound} title={user ? `${user} has no keys` : "No keys yet"}>
              A key is needed only to use Querent from another program.
            </EmptyCard>
          )
        }
      </Loaded>
      {more}
      {dialog ?? (created && <CreatedKey secret={created} onClose={() => setCreated(undefined)} />)}
    </Section>
  );
}

function KeyForm({
  onCreated,
  onClose,
}: {
  onCreated: (key: string) => void;
  onClose: () => void;
}) {
  const [session, { names }] = [useSession(), useDirectory()];
  const [name, setName] = useState("");
  const [user, setUser] = useState(session.name);
  const [days, setDays] = useState("90");
  const [isForWebUi, setForWebUi] = useState(false);
  const create = async () => {
    const expires_at = days ? new Date(Date.now() + Number(days) * DAY).toISOString() : null;
    const body = { name: name.trim(), user, expires_at, open_webui: isForWebUi };
    onCreated((await unwrap(api.POST("/api/v1/keys", { body }))).key);
    void reload(["keys"]);
  };
  return (
    <FormDialog title="Create a key" submitLabel="Create" onSubmit={create} onClose={onClose}>
      <TextField
        label="What it is for"
        placeholder="Nightly report"
        required
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      {names.length > 1 && (
        <Select label="Acts as" value={user} onChange={(event) => setUser(event.target.value)}>
          {names.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </Select>
      )}
      <Select label="Expires" value={days} onChange={(event) => setDays(event.target.value)}>
        <option value="7">In 7 days</option>
        <option value="30">In 30 days</option>
        <option value="90">In 90 days</option>
        <option value="365">In a year</option>
        <option value="">Never</option>
      </Select>
      {session.isAdmin && (
        <Checkbox
          label="For Open WebUI, which may then ask as any of its users"
          checked={isForWebUi}
          onChange={(event) => setForWebUi(event.target.checked)}
        />
      )}
    </FormDialog>
  );
}

function CreatedKey({ secret, onClose }: { secret: string; onClose: () => void }) {
  return (
    <Dialog title="Your new key" onClose={onClose}>
      <Notice tone="warn">Copy it now. It is not shown again.</Notice>
      <div className="row secret">
        <code className="grow">{secret}</code>
        <CopyButton label="Copy the key" text={secret} />
      </div>
      <p className="muted small">
        Send it as <code>Authorization: Bearer KEY</code> to <code>{location.origin}</code>.
      </p>
      <div className="dialog-actions">
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
