import { useQuery } from "@tanstack/react-query";
import { api, queryClient, unwrap } from "../api/client";
import type { TableDetail } from "../api/sources";

export type ColumnDetail = TableDetail["columns"][number];

const PAGE = 1000;

const keyOf = (source: string) => ["tables", source, "all"];

const tablesFrom = (source: string, offset: number, limit: number) =>
  unwrap(
    api.GET("/api/v1/sources/{source}/tables", {
      params: { path: { source }, query: { offset, limit } },
    }),
  );

export function useAllTables(source: string) {
  return useQuery({
    queryKey: keyOf(source),
    staleTime: 60_000,
    queryFn: async () => {
      const { tables, total } = await tablesFrom(source, 0, PAGE);
      for (let offset = PAGE; offset < total; offset += PAGE)
        tables.push(...(await tablesFrom(source, offset, PAGE)).tables);
      return tables;
    },
  });
}

/** After an edit to one table, the thousand others need not travel again. */
export async function reloadTable(source: string, name: string) {
  const queryKey = keyOf(source);
  const known = () => queryClient.getQueryData<TableDetail[]>(queryKey) ?? [];
  const place = known().findIndex((it) => it.name === name);
  const [table] = (await tablesFrom(source, Math.max(place, 0), 1)).tables;
  if (table?.name !== name) return queryClient.invalidateQueries({ queryKey });
  queryClient.setQueryData(
    queryKey,
    known().map((it) => (it.name === name ? table : it)),
  );
}

export const isSameName = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

/** The tables that a name in a policy or in knowledge means: in any case, with or without a schema. */
export function tablesNamed<T extends { name: string }>(name: string, tables: T[]): T[] {
  const [lower, unqualified] = [name.toLowerCase(), name.slice(name.indexOf(".") + 1)];
  const readings: ((table: string) => boolean)[] = [
    (it) => it === name || it.endsWith(`.${name}`),
    (it) => it.toLowerCase() === lower || it.toLowerCase().endsWith(`.${lower}`),
    (it) => isSameName(it, unqualified),
  ];
  for (const isMeant of readings) {
    const found = tables.filter((it) => isMeant(it.name));
    if (found.length > 0) return found;
  }
  return [];
}
