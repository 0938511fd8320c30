import { useState } from "react";
import { api, unwrap } from "../../api/client";
import { useSession } from "../../api/session";
import { formatMoment } from "../../lib/words";
import { Chips, Properties, Section, useDialog } from "../../manage";
import { Button, FormDialog, TextField, toast } from "../../ui";
import { NEW_PASSWORD } from "./UserForm";

export function Account() {
  const { name, isAdmin, me } = useSession();
  const { dialog, open, close } = useDialog();
  const user = me?.user;
  const attributes = Object.entries(user?.attributes ?? {}).map(
    ([name, values]) => `${name}: ${values.join(", ")}`,
  );
  return (
    <Section
      title="Your account"
      description="Your groups and attributes decide which shares and policies apply to you. An admin sets them."
      actions={
        user?.has_password && (
          <Button onClick={() => open(<PasswordChange name={name} onClose={close} />)}>
            Change your password
          </Button>
        )
      }
    >
      <div className="card padded">
        <Properties
          of={{
            Username: name,
            Role: isAdmin ? "Admin" : "Member",
            Groups: user?.groups.length ? <Chips values={user.groups} /> : "None",
            Attributes: attributes.length > 0 && <Chips values={attributes} />,
            "Signs in through": user?.issuer,
            Joined: user && formatMoment(user.created_at),
          }}
        />
      </div>
      {dialog}
    </Section>
  );
}

function PasswordChange({ name, onClose }: { name: string; onClose: () => void }) {
  const [current, setCurrent] = useState("");
  const [password, setPassword] = useState("");
  const [again, setAgain] = useState("");
  const save = async () => {
    if (again !== password) throw new Error("The two new passwords differ. Type them again.");
    await unwrap(api.PUT("/api/v1/me/password", { body: { current_password: current, password } }));
    toast("Your password is changed");
  };
  return (
    <FormDialog
      title="Change your password"
      description="You stay signed in here, and are signed out everywhere else."
      submitLabel="Change it"
      onSubmit={save}
      onClose={onClose}
    >
      {/* It tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={name} />
      <TextField
        label="Current password"
        type="password"
        autoComplete="current-password"
        required
        value={current}
        onChange={(event) => setCurrent(event.target.value)}
      />
      <TextField
        label="New password"
        hint="At least 8 characters."
        {...NEW_PASSWORD}
        required
        value={password}
        onChange={(event) => setPassword(event.target.value)}
      />
      <TextField
        label="The new one again"
        {...NEW_PASSWORD}
        required
        value={again}
        onChange={(event) => setAgain(event.target.value)}
      />
    </FormDialog>
  );
}
