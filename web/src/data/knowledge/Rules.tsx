import { FileText, Scale } from "lucide-react";
import { useState } from "react";
import type { Source } from "../../api/sources";
import { FormDialog, TextArea, TextField, toast } from "../../ui";
import { saveEntry, type HeldOf } from "./entries";
import { EntryList, type EntryFormProps } from "./EntryList";

const titleOf = (path: string) => path.replace(/\.md$/i, "");

export function Rules({ source }: { source: Source }) {
  return (
    <>
      <EntryList
        source={source}
        kind="rule"
        title="Rules"
        noun="rule"
        icon={Scale}
        description="Short sentences that every answer should respect."
        example="Write what a new colleague would need to be told, such as “The fiscal year starts on 1 April.”"
        texts={(it) => [it.text]}
        Form={RuleForm}
      />
      <EntryList
        source={source}
        kind="document"
        title="Documents"
        noun="document"
        icon={FileText}
        description="Longer background. The passages that bear on a question are read with it."
        example="Paste a handbook’s page, or notes on how the data is collected."
        texts={(it) => [titleOf(it.path), it.text]}
        details={({ text }) => (
          <details className="disclosure">
            <summary>Read it</summary>
            <p className="written">{text}</p>
          </details>
        )}
        Form={DocumentForm}
      />
    </>
  );
}

function RuleForm({ source, entry, onClose }: EntryFormProps<HeldOf<"rule">>) {
  const [text, setText] = useState(entry?.text ?? "");
  const save = async () => {
    await saveEntry(source, { kind: "rule", text }, entry);
    toast("The rule is saved");
  };
  return (
    <FormDialog
      title={entry ? "Edit the rule" : "Add a rule"}
      submitLabel="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <TextArea
        label="Rule"
        placeholder="Leave out test accounts unless they are asked for."
        required
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </FormDialog>
  );
}

function DocumentForm({ source, entry, others, onClose }: EntryFormProps<HeldOf<"document">>) {
  const [title, setTitle] = useState(titleOf(entry?.path ?? ""));
  const [text, setText] = useState(entry?.text ?? "");
  const path = `${titleOf(title.trim())}.md`;
  const isTaken = others.some((it) => it.path === path);
  const save = async () => {
    await saveEntry(source, { kind: "document", path, text }, entry);
    toast("The document is saved");
  };
  return (
    <FormDialog
      wide
      title={entry ? "Edit the document" : "Add a document"}
      submitLabel="Save"
      disabled={isTaken}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField
        label="Title"
        required
        error={isTaken ? "Another document has this title." : undefined}
        value={title}
        onChange={(event) => setTitle(event.target.value)}
      />
      <TextArea
        label="Text"
        hint="Plain text or Markdown. Headings help the right passage to be found."
        rows={12}
        required
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </FormDialog>
  );
}
