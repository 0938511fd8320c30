import { useMutation } from "@tanstack/react-query";
import { useState, type ChangeEvent } from "react";
import { api, unwrap, type Schemas } from "../api/client";
import { useSession } from "../api/session";
import { counted } from "../lib/words";
import { Button, ErrorNotice, FormDialog, Notice, Select, TextField } from "../ui";
import { ENGINES, nameFor, urlOf, type Connection } from "./location";

const BLANK: Connection = {
  engine: "postgres",
  host: "",
  port: "",
  database: "",
  user: "",
  password: "",
  sslmode: "",
};

interface DatabaseDialogProps {
  taken: string[];
  onAdded: (source: Schemas["SourceDetail"]) => Promise<void>;
  onClose: () => void;
}

export function DatabaseDialog({ taken, onAdded, onClose }: DatabaseDialogProps) {
  const { isAdmin } = useSession();
  const [connection, setConnection] = useState(BLANK);
  const [isTyped, setTyped] = useState(false);
  const [url, setUrl] = useState("");
  const [name, setName] = useState("");
  const location = isTyped ? url.trim() : urlOf(connection);
  // The end of a URL's path, which is never its password.
  const suggested = nameFor(
    isTyped ? (/(?:^|\/)([\w.-]+)(?:\?[^/]*)?$/.exec(location)?.[1] ?? "") : connection.database,
    taken,
  );

  const trial = useMutation({
    mutationFn: (location: string) =>
      unwrap(api.POST("/api/v1/connections/test", { body: { location } })),
  });
  const tried = trial.variables === location ? trial : undefined;
  const bind = (field: keyof Connection) => ({
    value: connection[field],
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
      setConnection({ ...connection, [field]: event.target.value }),
  });
  const submit = async () => {
    trial.reset();
    await onAdded(
      await unwrap(
        api.POST("/api/v1/sources", { body: { name: name.trim() || suggested, location } }),
      ),
    );
  };

  return (
    <FormDialog
      title="Connect a database"
      description="Querent only reads. Give it a login that can do no more."
      submitLabel="Connect"
      onSubmit={submit}
      onClose={onClose}
      actions={
        <Button
          busy={trial.isPending}
          onClick={(event) => event.currentTarget.form?.reportValidity() && trial.mutate(location)}
        >
          Test the connection
        </Button>
      }
    >
      <Select
        label="Kind"
        value={isTyped ? "url" : connection.engine}
        onChange={(event) => {
          setTyped(event.target.value === "url");
          if (event.target.value !== "url") bind("engine").onChange(event);
        }}
      >
        {Object.entries(ENGINES).map(([engine, { label }]) => (
          <option key={engine} value={engine}>
            {label}
          </option>
        ))}
        <option value="url">{isAdmin ? "A URL, or a file on the server" : "A URL"}</option>
      </Select>
      {isTyped ? (
        <TextField
          label={isAdmin ? "URL or path" : "URL"}
          placeholder="postgres://reader:password@host/shop"
          required
          autoComplete="off"
          spellCheck={false}
          value={url}
          onChange={(event) => setUrl(event.target.value)}
        />
      ) : (
        <>
          <div className="field-pair uneven">
            <TextField
              label="Host"
              placeholder="db.example.com"
              required
              autoCapitalize="off"
              spellCheck={false}
              {...bind("host")}
            />
            <TextField
              label="Port"
              placeholder={ENGINES[connection.engine].port}
              inputMode="numeric"
              pattern="\d*"
              {...bind("port")}
            />
          </div>
          <div className="field-pair">
            <TextField
              label={connection.engine === "oracle" ? "Service" : "Database"}
              required
              autoCapitalize="off"
              {...bind("database")}
            />
            <Select label="Encryption" {...bind("sslmode")}>
              <option value="">Default</option>
              <option value="verify-full">Required, verified</option>
              <option value="require">Required</option>
              <option value="disable">Off</option>
            </Select>
          </div>
          <div className="field-pair">
            <TextField
              label="User"
              required
              autoComplete="off"
              autoCapitalize="off"
              {...bind("user")}
            />
            <TextField
              label="Password"
              type="password"
              autoComplete="new-password"
              {...bind("password")}
            />
          </div>
        </>
      )}
      <TextField
        label="Name in Querent"
        placeholder={suggested}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <ErrorNotice error={tried?.error} />
      {tried?.data && (
        <div role="status">
          <Notice
            tone={tried.data.write_powers.length > 0 ? "warn" : "good"}
            title={`It connects, and has ${counted(tried.data.tables.length, "table")}`}
          >
            {tried.data.write_powers.length > 0 &&
              `This login ${tried.data.write_powers.join(", and ")}. One that can only read is safer.`}
          </Notice>
        </div>
      )}
    </FormDialog>
  );
}
