import { Sparkles, Table2 } from "lucide-react";
import { useMemo, useState } from "react";
import { useSearchParams } from "wouter";
import type { Source, TableDetail } from "../../api/sources";
import { counted, sentence } from "../../lib/words";
import { EmptyCard, TableBrowser, tablesNamed, useAllTables, useDialog } from "../../manage";
import { Badge, Button, FormDialog, Loaded, Notice, Tabs, toast } from "../../ui";
import {
  approveEntries,
  draftDescriptions,
  ofKind,
  useKnowledge,
  type Held,
} from "../knowledge/entries";
import { QueryRows } from "../queries";
import { Columns } from "./Columns";
import { Description, type Annotation } from "./Description";
import { linksOf, Relationships } from "./Relationships";

const SAMPLE_ROWS = 50;

export function Tables({ source }: { source: Source }) {
  const [params, setParams] = useSearchParams();
  const knowledge = useKnowledge(source).data;
  const choose = (table?: string) => setParams(table === undefined ? {} : { table });
  const [tab, setTab] = useState<TabId>("columns");
  return (
    <Loaded query={useAllTables(source.name)} lines={8}>
      {(tables) =>
        tables.length === 0 ? (
          <EmptyCard icon={Table2} title="No tables to show">
            {source.is_restricted
              ? `A policy keeps them from you. Ask ${source.owner} for access.`
              : "This source has no tables that Querent can read."}
          </EmptyCard>
        ) : (
          <>
            {source.can_manage && knowledge && <Drafts source={source} {...knowledge} />}
            <TableBrowser
              tables={tables}
              chosen={params.get("table") ?? undefined}
              onChoose={choose}
              action={source.can_manage && <DraftButton source={source} />}
            >
              {(table) => (
                <TableView
                  key={table.name}
                  {...{ source, table, tables, tab }}
                  entries={knowledge?.entries}
                  onTab={setTab}
                />
              )}
            </TableBrowser>
          </>
        )
      }
    </Loaded>
  );
}

type TabId = "columns" | "relationships" | "rows";

interface TableViewProps {
  source: Source;
  table: TableDetail;
  tables: TableDetail[];
  /** Absent until they are loaded. */
  entries?: Held[];
  tab: TabId;
  onTab: (tab: TabId) => void;
}

function TableView({ source, table, tables, entries, tab, onTab }: TableViewProps) {
  const links = useMemo(() => linksOf(table, tables), [table, tables]);
  const annotations = useMemo(
    () =>
      entries?.filter(
        (it): it is Annotation =>
          "table" in it &&
          // The first test is cheap, and the second tells apart two schemas' tables of one name.
          tablesNamed(it.table, [table]).length > 0 &&
          (it.table === table.name ||
            (tables.every((other) => other.name !== it.table) &&
              tablesNamed(it.table, tables).includes(table))),
      ),
    [entries, table, tables],
  );
  const size = [
    typeof table.rows === "number" && counted(table.rows, "row"),
    counted(table.columns.length, "column"),
  ];
  return (
    <>
      <div className="stack tight">
        <div className="table-heading">
          <h2>{table.name}</h2>
          {table.is_view && <Badge>View</Badge>}
          <span className="muted small">{size.filter(Boolean).join(" · ")}</span>
        </div>
        <Description source={source} table={table} annotations={annotations} />
      </div>
      <div className="table-tabs">
        <Tabs<TabId>
          label={`About ${table.name}`}
          value={tab}
          onChange={onTab}
          tabs={[
            { id: "columns", label: "Columns" },
            { id: "relationships", label: `Relationships (${links.length.toLocaleString()})` },
            { id: "rows", label: "Sample rows" },
          ]}
        >
          {tab === "columns" && <Columns {...{ source, table, annotations }} />}
          {tab === "relationships" && (
            <Relationships {...{ source, table, tables, links }} entries={entries ?? []} />
          )}
          {tab === "rows" && <QueryRows source={source} sql={sampleOf(table, source.dialect)} />}
        </Tabs>
      </div>
    </>
  );
}

function sampleOf({ sql_name: table }: TableDetail, dialect: string): string {
  if (dialect === "mssql") return `SELECT TOP ${SAMPLE_ROWS} * FROM ${table}`;
  if (dialect === "oracle") return `SELECT * FROM ${table} FETCH FIRST ${SAMPLE_ROWS} ROWS ONLY`;
  return `SELECT * FROM ${table} LIMIT ${SAMPLE_ROWS}`;
}

function DraftButton({ source }: { source: Source }) {
  const { dialog, open, close } = useDialog();
  const confirm = <DraftDialog source={source} onClose={close} />;
  return (
    <>
      <Button small variant="ghost" icon={Sparkles} onClick={() => open(confirm)}>
        Draft descriptions
      </Button>
      {dialog}
    </>
  );
}

function DraftDialog({ source, onClose }: { source: Source; onClose: () => void }) {
  const draft = async () => {
    const { drafted, missed } = await draftDescriptions(source);
    const skipped = missed.length > 0 ? `, and had nothing to say for ${missed.length}` : "";
    toast(
      drafted.length + missed.length === 0
        ? "Everything has a description already"
        : `The model drafted ${counted(drafted.length, "description")}${skipped}`,
    );
  };
  return (
    <FormDialog
      title="Draft the missing descriptions?"
      description={`The model writes one for every table and column of ${source.name} that has none. It sees only names and a few values, so read what it writes. This counts toward your usage, and can take minutes.`}
      submitLabel="Draft them"
      onSubmit={draft}
      onClose={onClose}
    />
  );
}

function Drafts({
  source,
  entries,
  faults,
}: {
  source: Source;
  entries: Held[];
  faults: { file?: string | null; message: string }[];
}) {
  const { dialog, open, close } = useDialog();
  const drafts = ofKind(entries, "description").filter((it) => it.draft);
  const confirm = (
    <FormDialog
      title={`Approve ${counted(drafts.length, "draft")}?`}
      description="They will count as written by a person. You can still edit each one."
      submitLabel="Approve"
      onSubmit={() => approveEntries(source, drafts).then(() => toast("Approved"))}
      onClose={close}
    />
  );
  const approve = (
    <Button small onClick={() => open(confirm)}>
      Approve all
    </Button>
  );
  const [fault] = faults;
  return (
    <>
      {fault && (
        <Notice tone="warn" title={`The knowledge files have ${counted(faults.length, "fault")}`}>
          {fault.file && `${fault.file}: `}
          {sentence(fault.message)}
        </Notice>
      )}
      {drafts.length > 0 && (
        <Notice icon={Sparkles} action={approve}>
          {counted(drafts.length, "description is a draft", "descriptions are drafts")} that nobody
          has checked yet.
        </Notice>
      )}
      {dialog}
    </>
  );
}
