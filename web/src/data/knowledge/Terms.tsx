import { BookOpen } from "lucide-react";
import { useState } from "react";
import type { Source } from "../../api/sources";
import { isSameName, TagsField } from "../../manage";
import { Sql } from "../../sql/Sql";
import { FormDialog, TextArea, TextField, toast } from "../../ui";
import { SqlField } from "../queries";
import { saveEntry, type HeldOf } from "./entries";
import { EntryList, type EntryFormProps } from "./EntryList";

export function Terms({ source }: { source: Source }) {
  return (
    <EntryList
      source={source}
      kind="term"
      title="Terms"
      noun="term"
      icon={BookOpen}
      description="What your words mean. When a question uses a term, Querent reads its definition first."
      example="Define a word once, such as “net revenue” or “active customer”, and everyone gets the same figure."
      texts={(it) => [it.name, it.definition, it.sql, ...(it.synonyms ?? [])]}
      details={({ definition, synonyms = [], sql }) => (
        <>
          {definition && <p className="written">{definition}</p>}
          {synonyms.length > 0 && <p className="muted small">Also called {synonyms.join(", ")}</p>}
          {sql && (
            <details className="disclosure">
              <summary>Formula</summary>
              <Sql sql={sql} />
            </details>
          )}
        </>
      )}
      Form={TermForm}
    />
  );
}

function TermForm({ source, entry, others, onClose }: EntryFormProps<HeldOf<"term">>) {
  const [name, setName] = useState(entry?.name ?? "");
  const [definition, setDefinition] = useState(entry?.definition ?? "");
  const [synonyms, setSynonyms] = useState(entry?.synonyms ?? []);
  const [sql, setSql] = useState(entry?.sql ?? "");
  // The list that the dialog opened with, so that the saved term does not clash with itself.
  const isTaken = others.some((it) => it.place !== "dbt" && isSameName(it.name, name.trim()));
  const save = async () => {
    await saveEntry(source, { kind: "term", name, definition, synonyms, sql }, entry);
    toast("The term is saved");
  };
  return (
    <FormDialog
      wide
      title={entry ? "Edit the term" : "Add a term"}
      submitLabel="Save"
      disabled={isTaken}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Term"
        placeholder="net revenue"
        required
        error={isTaken ? "This term is defined already. Edit it in the list." : undefined}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <TextArea
        label="Meaning"
        placeholder="Sales less refunds, before tax."
        required={!sql.trim()}
        value={definition}
        onChange={(event) => setDefinition(event.target.value)}
      />
      <TagsField
        label="Other names"
        hint="Optional. Press Enter after each."
        value={synonyms}
        onChange={setSynonyms}
      />
      <SqlField
        label="Formula"
        hint="Optional. A SQL expression, condition or query, such as SUM(invoice.total)."
        source={source.name}
        value={sql}
        onChange={setSql}
      />
    </FormDialog>
  );
}
