import type { Completion, CompletionContext } from "@codemirror/autocomplete";
import {
  MSSQL,
  MySQL,
  PLSQL,
  PostgreSQL,
  sql,
  SQLite,
  StandardSQL,
  type SQLDialect,
} from "@codemirror/lang-sql";
import type { TableDetail } from "../api/sources";

const DIALECTS: Record<string, SQLDialect> = {
  sqlite: SQLite,
  postgres: PostgreSQL,
  duckdb: PostgreSQL,
  mysql: MySQL,
  mssql: MSSQL,
  oracle: PLSQL,
};

const columnsOf = (table: TableDetail): Completion[] =>
  table.columns.map((it) => ({
    label: it.name,
    apply: it.sql_name,
    detail: it.type.toLowerCase(),
    boost: 1,
  }));

/** Highlighting, and completion of keywords, tables and columns. */
export function language(dialect: string | undefined, tables: TableDetail[]) {
  const entry = (table: TableDetail) => {
    const label = table.name.split(".").at(-1) ?? table.name;
    const self = {
      label,
      apply: label === table.name ? table.sql_name : undefined,
      detail: table.is_view ? "view" : "table",
      boost: 1,
    };
    return [table.name, { self, children: columnsOf(table) }] as const;
  };
  const support = sql({
    dialect: DIALECTS[dialect ?? ""] ?? StandardSQL,
    schema: Object.fromEntries(tables.map(entry)),
    upperCaseKeywords: true,
  });

  // CodeMirror offers a column only after its table's name or alias.
  const bareColumns = (context: CompletionContext) => {
    const word = context.matchBefore(/[\p{L}\p{N}_.']*/u);
    if (!word || /[.']/.test(word.text) || (!word.text && !context.explicit)) return null;
    const text = context.state.doc.toString().toLowerCase();
    const named = tables.filter((it) => text.includes(it.name.toLowerCase()));
    return { from: word.from, options: named.flatMap(columnsOf) };
  };
  return [support, support.language.data.of({ autocomplete: bareColumns })];
}
