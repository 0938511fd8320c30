import { useMutation } from "@tanstack/react-query";
import { Check, Pencil } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Source, TableDetail } from "../../api/sources";
import { ActionButton, isSameName, reloadTable, TagsField, type ColumnDetail } from "../../manage";
import { Badge, Button, ErrorNotice, TextArea } from "../../ui";
import { approveEntries, ofKind, removeEntry, saveEntry, type HeldOf } from "../knowledge/entries";

export type Annotation = HeldOf<"description" | "synonyms">;

interface DescriptionProps {
  source: Source;
  table: TableDetail;
  /** Absent for the table's own. */
  column?: ColumnDetail;
  /** Those of the table and of its columns, once they are loaded. */
  annotations?: Annotation[];
}

/** A table's or a column's description and other names, which a manager edits in place. */
export function Description({ source, table, column, annotations = [] }: DescriptionProps) {
  const { name, description, synonyms } = column ?? table;
  const [isEditing, setEditing] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const own = annotations.filter(
    (it) => it.place !== "dbt" && isSameName(it.column ?? "", column?.name ?? ""),
  );
  const draft = ofKind(own, "description").find((it) => it.draft && it.text === description);

  if (isEditing) {
    const close = () => {
      flushSync(() => setEditing(false));
      button.current?.focus();
    };
    return <DescriptionForm {...{ source, table, column }} annotations={own} onClose={close} />;
  }
  if (!source.can_manage && !description && synonyms.length === 0) return null;
  return (
    <div className="description">
      {source.can_manage ? (
        <button ref={button} type="button" className="editable" onClick={() => setEditing(true)}>
          <span className={description ? "written" : "muted"}>
            {description ?? "Add a description"}
          </span>
          <span className="visually-hidden">
            {description ? ` Edit the description of ${name}` : ` of ${name}`}
          </span>
          <Pencil aria-hidden />
        </button>
      ) : (
        description && <p className="written">{description}</p>
      )}
      {synonyms.length > 0 && <p className="muted small">Also called {synonyms.join(", ")}</p>}
      {draft && (
        <div className="row">
          <Badge tone="warn">Draft</Badge>
          {source.can_manage && (
            <ActionButton
              variant="ghost"
              icon={Check}
              action={() => approveEntries(source, [draft])}
              done="Approved"
            >
              Approve
            </ActionButton>
          )}
        </div>
      )}
    </div>
  );
}

function DescriptionForm({
  source,
  table,
  column,
  annotations = [],
  onClose,
}: DescriptionProps & { onClose: () => void }) {
  const subject = column ?? table;
  const [text, setText] = useState(subject.description ?? "");
  const [synonyms, setSynonyms] = useState(subject.synonyms);
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => void form.current?.scrollIntoView({ block: "nearest" }), []);

  const save = useMutation({
    mutationFn: async () => {
      const [described] = ofKind(annotations, "description");
      const [renamed] = ofKind(annotations, "synonyms");
      // An entry that is there keeps its spelling of the name, and so its id.
      const target = (entry?: Annotation) => ({
        table: entry?.table ?? table.name,
        column: entry?.column ?? column?.name,
      });
      if (text.trim() !== (subject.description ?? "") || described?.draft) {
        if (text.trim())
          await saveEntry(source, { kind: "description", ...target(described), text });
        else if (described) await removeEntry(source, described);
        else throw new Error("This comes from the database or dbt. Write another in its place.");
      }
      if (synonyms.join("\n") !== subject.synonyms.join("\n")) {
        if (synonyms.length > 0)
          await saveEntry(source, { kind: "synonyms", ...target(renamed), synonyms });
        else if (renamed) await removeEntry(source, renamed);
      }
      await reloadTable(source.name, table.name);
    },
    onSuccess: onClose,
  });

  return (
    <form
      ref={form}
      className="stack tight description-form"
      onKeyDown={(event) => event.key === "Escape" && onClose()}
      onSubmit={(event) => {
        event.preventDefault();
        if (!save.isPending) save.mutate();
      }}
    >
      <TextArea
        label={`Description of ${subject.name}`}
        placeholder={column ? "What it holds, and in what unit" : "What one row stands for"}
        rows={2}
        autoFocus
        value={text}
        onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
      <TagsField
        label="Other names"
        hint="What people call it in their questions. Press Enter after each."
        value={synonyms}
        onChange={setSynonyms}
      />
      <ErrorNotice error={save.error} />
      <div className="row">
        <Button small type="submit" variant="primary" busy={save.isPending}>
          Save
        </Button>
        <Button small onClick={onClose}>
          Cancel
        </Button>
      </div>
    </form>
  );
}
