import { BadgeCheck } from "lucide-react";
import { useState } from "react";
import type { Source } from "../../api/sources";
import { isSameName } from "../../manage";
import { Sql } from "../../sql/Sql";
import { FormDialog, TextField, toast } from "../../ui";
import { QueryField } from "../queries";
import { saveEntry, type HeldOf } from "./entries";
import { EntryList, type EntryFormProps } from "./EntryList";

export function VerifiedQueries({ source }: { source: Source }) {
  return (
    <EntryList
      source={source}
      kind="example"
      title="Verified queries"
      noun="verified query"
      icon={BadgeCheck}
      description="Questions whose query a person has checked. The same question runs it as it is, and similar ones learn from it."
      example="Mark an answer as right in a conversation, and it appears here. You need no SQL for that."
      texts={(it) => [it.question, it.sql]}
      details={({ sql }) => (
        <details className="disclosure">
          <summary>SQL</summary>
          <Sql sql={sql} />
        </details>
      )}
      Form={VerifiedForm}
    />
  );
}

function VerifiedForm({ source, entry, others, onClose }: EntryFormProps<HeldOf<"example">>) {
  const [question, setQuestion] = useState(entry?.question ?? "");
  const [sql, setSql] = useState(entry?.sql ?? "");
  const bare = (text: string) => text.trim().replace(/[.?!]+$/, "");
  const isTaken = others.some((it) => isSameName(bare(it.question), bare(question)));
  const save = async () => {
    await saveEntry(source, { kind: "example", question, sql }, entry);
    toast("The verified query is saved");
  };
  return (
    <FormDialog
      wide
      title={entry ? "Edit the verified query" : "Add a verified query"}
      submitLabel="Save"
      disabled={isTaken || !sql.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Question"
        placeholder="How many customers do we have?"
        required
        error={isTaken ? "This question is verified already. Edit it in the list." : undefined}
        value={question}
        onChange={(event) => setQuestion(event.target.value)}
      />
      <QueryField source={source} value={sql} onChange={setSql} />
    </FormDialog>
  );
}
