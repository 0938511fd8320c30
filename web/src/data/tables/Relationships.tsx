import { ArrowDownLeft, ArrowUpRight, Check, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Source, TableDetail } from "../../api/sources";
import {
  ActionButton,
  Confirm,
  isSameName,
  Item,
  Items,
  reload,
  useDialog,
  useMore,
} from "../../manage";
import { Badge, Button, FormDialog, IconButton, Select, toast } from "../../ui";
import { ofKind, removeEntry, saveEntry, type Held } from "../knowledge/entries";

interface TableRelation {
  child: string;
  parent: string;
  /** Each is `TABLE.COLUMN`. */
  from: string[];
  to: string[];
  isDeclared: boolean;
}

/** What the table refers to, then what refers to it. */
export function linksOf(table: TableDetail, tables: TableDetail[]): TableRelation[] {
  return [table, ...tables.filter((it) => it !== table)].flatMap((child) =>
    child.references
      .filter((it) => child === table || it.table === table.name)
      .map((it) => ({
        child: child.name,
        parent: it.table,
        from: it.columns.map((column) => `${child.name}.${column}`),
        to: it.table_columns.map((column) => `${it.table}.${column}`),
        isDeclared: it.is_declared,
      })),
  );
}

export function TableLink({ name }: { name: string }) {
  return <Link href={`/tables?${new URLSearchParams({ table: name })}`}>{name}</Link>;
}

async function relate(source: Source, from: string[], to: string[]) {
  await saveEntry(source, { kind: "relationship", from, to });
  await reload(["tables", source.name]);
}

interface TablesProps {
  source: Source;
  table: TableDetail;
  tables: TableDetail[];
}

export function Relationships({
  links,
  entries,
  ...props
}: TablesProps & { links: TableRelation[]; entries: Held[] }) {
  const { source, table } = props;
  const { dialog, open, close } = useDialog();
  const [shown, more] = useMore(links);
  const ends = (it: { from: string[]; to: string[] }) => [...it.from, ...it.to].sort().join();

  const item = (link: TableRelation) => {
    const { child, parent, from, to, isDeclared } = link;
    const isOutward = child === table.name;
    const join = `${from.join(", ")} → ${to.join(", ")}`;
    const written = ofKind(entries, "relationship").find(
      (it) => it.place !== "dbt" && isSameName(ends(it), ends(link)),
    );
    const confirm = written && (
      <Confirm
        title="Remove this relationship?"
        quote={join}
        verb="Remove"
        action={() => removeEntry(source, written).then(() => reload(["tables", source.name]))}
        done="Removed"
        onClose={close}
      >
        Querent may still find it from the names and values. The database is not changed.
      </Confirm>
    );
    const action = confirm ? (
      <IconButton small icon={Trash2} label={`Remove ${join}`} onClick={() => open(confirm)} />
    ) : (
      !isDeclared && (
        <ActionButton icon={Check} action={() => relate(source, from, to)} done="Confirmed">
          Confirm
        </ActionButton>
      )
    );
    return (
      <Item
        key={join}
        icon={isOutward ? ArrowUpRight : ArrowDownLeft}
        title={
          <>
            {isOutward ? "Refers to " : "Referred to by "}
            <TableLink name={isOutward ? parent : child} />
          </>
        }
        badges={!isDeclared && <Badge tone="warn">Inferred</Badge>}
        actions={source.can_manage && action}
      >
        <p className="muted small">{join}</p>
      </Item>
    );
  };

  return (
    <div className="stack tight">
      <Items empty="No other table is known to be related to this one.">{shown.map(item)}</Items>
      {more}
      {source.can_manage && (
        <div className="row">
          <Button small icon={Plus} onClick={() => open(<RelateForm {...props} onClose={close} />)}>
            Add a relationship
          </Button>
        </div>
      )}
      {dialog}
    </div>
  );
}

function RelateForm({ source, table, tables, onClose }: TablesProps & { onClose: () => void }) {
  const [column, setColumn] = useState("");
  const [parent, setParent] = useState<TableDetail>();
  const [key, setKey] = useState("");
  const options = (all: { name: string }[] = []) => [
    <option key="" value="">
      Choose…
    </option>,
    ...all.map(({ name }) => (
      <option key={name} value={name}>
        {name}
      </option>
    )),
  ];
  const save = async () => {
    await relate(source, [`${table.name}.${column}`], [`${parent?.name}.${key}`]);
    toast("The relationship is saved");
  };
  return (
    <FormDialog
      title="Add a relationship"
      description="Tell Querent how to join two tables. The database is not changed."
      submitLabel="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <Select
        label={`This column of ${table.name}`}
        required
        value={column}
        onChange={(event) => setColumn(event.target.value)}
      >
        {options(table.columns)}
      </Select>
      <Select
        label="Refers to the table"
        required
        value={parent?.name ?? ""}
        onChange={(event) => {
          const chosen = tables.find((it) => it.name === event.target.value);
          setParent(chosen);
          setKey(chosen?.primary_key[0] ?? "");
        }}
      >
        {options(tables)}
      </Select>
      <Select
        label="By its column"
        required
        disabled={!parent}
        value={key}
        onChange={(event) => setKey(event.target.value)}
      >
        {options(parent?.columns)}
      </Select>
    </FormDialog>
  );
}
