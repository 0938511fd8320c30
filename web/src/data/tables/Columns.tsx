import {
  Binary,
  Calendar,
  CircleDashed,
  Clock,
  Hash,
  KeyRound,
  ToggleLeft,
  Type,
  type LucideIcon,
} from "lucide-react";
import { useState } from "react";
import type { Source, TableDetail } from "../../api/sources";
import { Chips, matches, NoMatch, useMore, type ColumnDetail } from "../../manage";
import { Badge, SearchField } from "../../ui";
import { Description, type Annotation } from "./Description";
import { TableLink } from "./Relationships";

const KINDS: Record<ColumnDetail["kind"], [string, LucideIcon]> = {
  integer: ["Whole number", Hash],
  real: ["Number", Hash],
  decimal: ["Number", Hash],
  text: ["Text", Type],
  boolean: ["Yes or no", ToggleLeft],
  date: ["Date", Calendar],
  timestamp: ["Date and time", Clock],
  binary: ["Binary", Binary],
  unknown: ["Other", CircleDashed],
};

interface ColumnsProps {
  source: Source;
  table: TableDetail;
  annotations?: Annotation[];
}

export function Columns({ source, table, annotations }: ColumnsProps) {
  const [search, setSearch] = useState("");
  const [shown, more] = useMore(
    table.columns.filter((it) => matches(search, [it.name, it.description, ...it.synonyms])),
    100,
  );
  return (
    <div className="stack tight">
      {table.columns.length > 20 && (
        <SearchField
          label="Find a column"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      {shown.length === 0 ? (
        <NoMatch />
      ) : (
        <ul className="card" aria-label="Columns">
          {shown.map((column) => (
            <li key={column.name} className="column-row">
              <ColumnName table={table} column={column} />
              <div className="column-about">
                <Description {...{ source, table, column, annotations }} />
                <Values table={table} column={column} />
              </div>
            </li>
          ))}
        </ul>
      )}
      {more}
    </div>
  );
}

interface ColumnProps {
  table: TableDetail;
  column: ColumnDetail;
}

function ColumnName({ table, column }: ColumnProps) {
  const [kind, Icon] = KINDS[column.kind];
  return (
    <div className="column-name">
      <Icon aria-hidden />
      <div className="grow">
        <div className="item-title">
          <strong>{column.name}</strong>
          {table.primary_key.includes(column.name) && <Badge icon={KeyRound}>Key</Badge>}
        </div>
        <p className="muted small" title={column.type}>
          {column.kind === "unknown" ? column.type || kind : kind}
        </p>
      </div>
    </div>
  );
}

function Values({ table, column }: ColumnProps) {
  const reference = table.references.find((it) => it.columns.includes(column.name));
  if (reference)
    return (
      <p className="muted small">
        Refers to <TableLink name={reference.table} />
      </p>
    );
  const [least, greatest] = column.range ?? [];
  if (least !== undefined)
    return (
      <p className="muted small">{least === greatest ? least : `From ${least} to ${greatest}`}</p>
    );
  const samples = column.samples.filter((it) => it.trim());
  return (
    samples.length > 0 && (
      <p>
        <span className="visually-hidden">Sample values: </span>
        <Chips values={samples} />
      </p>
    )
  );
}
