/** Row filters for people who write no SQL: simple conditions, joined by AND. */

export const OPERATORS = {
  "=": "is",
  "<>": "is not",
  ">=": "is at least",
  "<=": "is at most",
  IN: "matches the user’s",
};

export interface FilterColumn {
  name: string;
  sql_name: string;
  kind: string;
}

export interface Condition {
  column: FilterColumn;
  operator: keyof typeof OPERATORS;
  /** With `IN`, the name of an attribute. */
  value: string;
}

const NUMBER = /^-?\d+(\.\d+)?$/;
const COMPARISON =
  /^ (?:IN \(:([\p{L}\p{N}_]*)\)|(=|<>|>=|<=) (?:N?'((?:[^']|'')*)'|(-?[\d.]+|true|false)))(?: AND |$)/u;

function literal({ column, value }: Condition, dialect: string): string {
  const isBare = ["integer", "real", "decimal"].includes(column.kind)
    ? NUMBER.test(value)
    : column.kind === "boolean" && dialect !== "mssql" && /^(true|false|0|1)$/.test(value);
  if (isBare) return value;
  const escaped = dialect === "mysql" ? value.replaceAll("\\", "\\\\") : value;
  return `${dialect === "mssql" ? "N" : ""}'${escaped.replaceAll("'", "''")}'`;
}

export function filterOf(conditions: Condition[], dialect: string): string {
  return conditions
    .map((it) =>
      it.operator === "IN"
        ? `${it.column.sql_name} IN (:${it.value.replace(/[^\p{L}\p{N}_]/gu, "")})`
        : `${it.column.sql_name} ${it.operator} ${literal(it, dialect)}`,
    )
    .join(" AND ");
}

/** Nothing, unless `filterOf` would write this very filter. */
export function conditionsOf(filter: string, columns: FilterColumn[], dialect: string) {
  const conditions: Condition[] = [];
  for (let rest = filter; rest;) {
    const column = columns.find((it) => rest.startsWith(`${it.sql_name} `));
    const match = column && COMPARISON.exec(rest.slice(column.sql_name.length));
    if (!match) return undefined;
    const [whole, attribute, operator = "IN", quoted = "", bare] = match;
    const text = quoted.replaceAll("''", "'");
    conditions.push({
      column,
      operator: operator as Condition["operator"],
      value: attribute ?? bare ?? (dialect === "mysql" ? text.replaceAll("\\\\", "\\") : text),
    });
    rest = rest.slice(column.sql_name.length + whole.length);
  }
  return filterOf(conditions, dialect) === filter ? conditions : undefined;
}
