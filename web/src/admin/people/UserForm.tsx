import { Plus, X } from "lucide-react";
import { useState } from "react";
import { api, unwrap, type Schemas } from "../../api/client";
import { useSession } from "../../api/session";
import { reload, TagsField } from "../../manage";
import { Button, FormDialog, IconButton, Notice, Select, TextField, toast } from "../../ui";
import { useDirectory, type User } from "./directory";

export const NEW_PASSWORD = { type: "password", autoComplete: "new-password", minLength: 8 };

interface Attribute {
  key: number;
  name: string;
  values: string[];
}

const editUser = ({ id }: User, body: Schemas["UserEdit"]) =>
  unwrap(api.PATCH("/api/v1/users/{user}", { params: { path: { user: id } }, body }));

export function UserForm({ user, onClose }: { user?: User; onClose: () => void }) {
  const { isOpen: isFirst } = useSession();
  const directory = useDirectory();
  const [name, setName] = useState(user?.name ?? "");
  const [password, setPassword] = useState("");
  const [isAdmin, setAdmin] = useState(user?.is_admin ?? isFirst);
  const [groups, setGroups] = useState(user?.groups ?? []);
  const [attributes, setAttributes] = useState<Attribute[]>(
    Object.entries(user?.attributes ?? {}).map(([name, values], key) => ({ key, name, values })),
  );
  const [tokens, setTokens] = useState(String(user?.daily_tokens ?? ""));
  const [cost, setCost] = useState(String(user?.daily_cost ?? ""));

  const save = async () => {
    const named = new Map<string, string[]>();
    for (const { name, values } of attributes)
      named.set(name.trim(), [...(named.get(name.trim()) ?? []), ...values]);
    const body = {
      name: name.trim(),
      is_admin: isAdmin,
      groups,
      attributes: Object.fromEntries(named),
      daily_tokens: tokens ? Number(tokens) : null,
      daily_cost: cost ? Number(cost) : null,
    };
    if (user)
      await editUser(user, { ...body, name: body.name === user.name ? undefined : body.name });
    else await unwrap(api.POST("/api/v1/users", { body: { ...body, password: password || null } }));
    // The server has just closed its door, so its first user is let in again.
    if (isFirst)
      await unwrap(api.POST("/api/v1/auth/login", { body: { name: body.name, password } }));
    // One after the other, since an admin who steps down may no longer list the users.
    await reload(["session"]);
    await reload(["users"], ["sources"]);
    toast(user ? "Saved" : `${body.name} is added`);
  };

  return (
    <FormDialog
      title={user ? `Edit ${user.name}` : "Add a user"}
      submitLabel={user ? "Save" : "Add"}
      onSubmit={save}
      onClose={onClose}
    >
      {isFirst && (
        <Notice tone="warn">
          The first user is an admin, and you will be signed in as them. From then on, every person
          and program needs a password or a key.
        </Notice>
      )}
      {user?.issuer && (
        <Notice>Their identity provider may replace their role, groups and attributes.</Notice>
      )}
      <TextField
        label="Username"
        required
        autoComplete="off"
        autoCapitalize="none"
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      {!user && (
        <TextField
          label="Password"
          hint={`At least 8 characters.${isFirst ? "" : " Without one, they can only use API keys."}`}
          {...NEW_PASSWORD}
          required={isFirst}
          value={password}
          onChange={(event) => setPassword(event.target.value)}
        />
      )}
      {!isFirst && (
        <>
          <Select
            label="Role"
            hint={
              isAdmin
                ? "Also manages users, keys and the server’s sources, and reads the audit log."
                : "Asks questions, and manages their own sources."
            }
            value={isAdmin ? "admin" : "member"}
            onChange={(event) => setAdmin(event.target.value === "admin")}
          >
            <option value="member">Member</option>
            <option value="admin">Admin</option>
          </Select>
          <TagsField
            label="Groups"
            hint="Press Enter after each."
            suggestions={directory.groups}
            value={groups}
            onChange={setGroups}
          />
          <AttributeFields attributes={attributes} onChange={setAttributes} />
          <div className="two-fields">
            <TextField
              label="Tokens a day"
              type="number"
              min={0}
              placeholder="Default"
              value={tokens}
              onChange={(event) => setTokens(event.target.value)}
            />
            <TextField
              label="Cost a day"
              type="number"
              min={0}
              step="any"
              placeholder="Default"
              value={cost}
              onChange={(event) => setCost(event.target.value)}
            />
          </div>
        </>
      )}
    </FormDialog>
  );
}

function AttributeFields({
  attributes,
  onChange,
}: {
  attributes: Attribute[];
  onChange: (attributes: Attribute[]) => void;
}) {
  const add = () =>
    onChange([...attributes, { key: (attributes.at(-1)?.key ?? 0) + 1, name: "", values: [] }]);
  return (
    <div className="stack tight">
      {attributes.map((attribute, place) => (
        <div key={attribute.key} className="attribute">
          <TextField
            label="Attribute"
            placeholder="region"
            required
            autoFocus={!attribute.name}
            autoCapitalize="none"
            value={attribute.name}
            onChange={({ target }) =>
              onChange(attributes.with(place, { ...attribute, name: target.value }))
            }
          />
          <TagsField
            label="Its values"
            value={attribute.values}
            onChange={(values) => onChange(attributes.with(place, { ...attribute, values }))}
          />
          <IconButton
            icon={X}
            label={`Remove the attribute ${attribute.name}`}
            onClick={() => onChange(attributes.toSpliced(place, 1))}
          />
        </div>
      ))}
      <div className="row wrap">
        <Button small icon={Plus} onClick={add}>
          Add an attribute
        </Button>
        <span className="field-hint">Policies filter rows by them.</span>
      </div>
    </div>
  );
}

export function PasswordForm({ user, onClose }: { user: User; onClose: () => void }) {
  const [password, setPassword] = useState("");
  const save = async () => {
    await editUser(user, { password });
    await reload(["users"]);
    toast("The password is set");
  };
  return (
    <FormDialog
      title={`Set a password for ${user.name}`}
      description="They are signed out everywhere. Their API keys keep working."
      submitLabel="Set the password"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="New password"
        hint="At least 8 characters."
        {...NEW_PASSWORD}
        required
        value={password}
        onChange={(event) => setPassword(event.target.value)}
      />
    </FormDialog>
  );
}
