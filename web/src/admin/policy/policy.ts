import type { Schemas } from "../../api/client";
import { isSameName, tablesNamed } from "../../manage/tables";

export type Policy = Schemas["Policy"];
type TablePolicy = Schemas["TablePolicy"];
export type Shown = "whole" | "hidden" | Schemas["Mask"];

export const SHOWN: Record<Shown, string> = {
  whole: "Visible",
  hidden: "Hidden",
  redact: "Masked: ***",
  last4: "Last four: ***1234",
  email: "Domain: ***@example.org",
  null: "Always empty",
};

const MASKED: Record<Schemas["Mask"], string> = {
  redact: "is masked",
  last4: "shows only its last four characters",
  email: "shows only its domain",
  null: "is always empty",
};

interface Named {
  name: string;
}

/** Where a policy speaks of one table. It may spell the name in another way than the database. */
export interface Mentions {
  hidden: string[];
  granted: string[];
  key?: string;
}

export function mentionsOf(policy: Policy, tables: Named[]): Map<string, Mentions> {
  const all = new Map<string, Mentions>();
  const of = (name: string) =>
    tablesNamed(name, tables).map((table) => {
      const mentions = all.get(table.name) ?? { hidden: [], granted: [] };
      all.set(table.name, mentions);
      return { table, mentions };
    });
  for (const name of policy.hidden_tables ?? [])
    of(name).forEach((it) => it.mentions.hidden.push(name));
  // A bare name restricts in every schema, but grants in one.
  for (const name of policy.granted_views ?? [])
    of(name)
      .filter((it) => it.table.name.length <= name.length)
      .forEach((it) => it.mentions.granted.push(name));
  for (const name of Object.keys(policy.tables ?? {}))
    for (const { table, mentions } of of(name))
      if (!mentions.key || name === table.name) mentions.key = name;
  return all;
}

type Table = Named & { is_view: boolean };

export const isHidden = (table: Table, mentions?: Mentions) =>
  Boolean(mentions?.hidden.length) || (table.is_view && !mentions?.granted.length);

const without = (names: string[] = [], gone: string[] = []) =>
  names.filter((it) => !gone.includes(it));

export function withHidden(
  policy: Policy,
  table: Table,
  hide: boolean,
  mentions?: Mentions,
): Policy {
  const hidden_tables = without(policy.hidden_tables, mentions?.hidden);
  const granted_views = without(policy.granted_views, mentions?.granted);
  if (hide && !table.is_view) hidden_tables.push(table.name);
  if (!hide && table.is_view) granted_views.push(table.name);
  return { ...policy, hidden_tables, granted_views };
}

export const rulesAt = (policy: Policy, key: string): TablePolicy =>
  Object.entries(policy.tables ?? {}).find(([name]) => name === key)?.[1] ?? {};

function withRules(policy: Policy, key: string, change: TablePolicy): Policy {
  const rules = { ...rulesAt(policy, key), ...change };
  const isEmpty =
    !rules.row_filter &&
    !rules.hidden_columns?.length &&
    Object.keys(rules.masked_columns ?? {}).length === 0;
  const tables = Object.entries({ ...policy.tables, [key]: rules });
  return { ...policy, tables: Object.fromEntries(tables.filter(([it]) => it !== key || !isEmpty)) };
}

export const withFilter = (policy: Policy, key: string, filter: string) =>
  withRules(policy, key, { row_filter: filter || null });

export function shownOf(rules: TablePolicy, column: string): Shown {
  if (rules.hidden_columns?.some((it) => isSameName(it, column))) return "hidden";
  const masks = Object.entries(rules.masked_columns ?? {});
  return masks.find(([it]) => isSameName(it, column))?.[1] ?? "whole";
}

export function withShown(policy: Policy, key: string, column: string, shown: Shown): Policy {
  const rules = rulesAt(policy, key);
  const hidden_columns = (rules.hidden_columns ?? []).filter((it) => !isSameName(it, column));
  const masks = Object.entries(rules.masked_columns ?? {}).filter(
    ([it]) => !isSameName(it, column),
  );
  if (shown === "hidden") hidden_columns.push(column);
  else if (shown !== "whole") masks.push([column, shown]);
  return withRules(policy, key, { hidden_columns, masked_columns: Object.fromEntries(masks) });
}

export interface Rule {
  table: string;
  column?: string;
  filter?: string;
  /** What follows the name. */
  effect: string;
  /** The policy without this rule. */
  dropped: () => Policy;
}

/** Everything that a policy says, whether or not the tables are still there. */
export function rulesOf(policy: Policy): Rule[] {
  const listed = (list: "hidden_tables" | "granted_views", effect: string) =>
    (policy[list] ?? []).map((table) => ({
      table,
      effect,
      dropped: () => ({ ...policy, [list]: without(policy[list], [table]) }),
    }));
  const detailed = Object.entries(policy.tables ?? {}).flatMap(([table, rules]): Rule[] => {
    const ofColumn = (column: string, effect: string) => ({
      table,
      column,
      effect,
      dropped: () => withShown(policy, table, column, "whole"),
    });
    const { row_filter: filter, hidden_columns = [], masked_columns = {} } = rules;
    const dropped = () => withFilter(policy, table, "");
    return [
      ...hidden_columns.map((it) => ofColumn(it, "is hidden")),
      ...Object.entries(masked_columns).map(([it, mask]) => ofColumn(it, MASKED[mask])),
      ...(filter ? [{ table, filter, effect: "shows only rows where", dropped }] : []),
    ];
  });
  return [
    ...listed("hidden_tables", "is hidden"),
    ...listed("granted_views", "is a view that they may read"),
    ...detailed,
  ];
}
