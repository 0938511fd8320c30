import { useQuery } from "@tanstack/react-query";
import { api, unwrap, type Schemas } from "../../api/client";
import type { Source } from "../../api/sources";
import { reload } from "../../manage";

export type Held = Schemas["Held"];
export type HeldOf<Kind extends Held["kind"]> = Extract<Held, { kind: Kind }>;

const about = (source: Source) => ({ params: { path: { source: source.id } } });

export function useKnowledge(source: Source) {
  return useQuery({
    queryKey: ["knowledge", source.name],
    refetchOnMount: "always",
    queryFn: () => unwrap(api.GET("/api/v1/sources/{source}/knowledge", about(source))),
  });
}

/** The entries that no longer fit the schema. Only those who can mend them are told. */
export function useMisfits(source: Source) {
  return useQuery({
    queryKey: ["misfits", source.name],
    enabled: source.can_manage,
    queryFn: async () =>
      (await unwrap(api.GET("/api/v1/sources/{source}/knowledge/check", about(source)))).findings,
  });
}

export function ofKind<Kind extends Held["kind"]>(entries: Held[], kind: Kind) {
  return entries.filter((it): it is HeldOf<Kind> => it.kind === kind);
}

function reloadKnowledge(source: Source) {
  void reload(["misfits", source.name]);
  return reload(["knowledge", source.name]);
}

/** An entry's id comes from its name, so one that is renamed leaves its old self to remove. */
export async function saveEntry(source: Source, body: Schemas["Entry"], old?: Held) {
  const { entries } = await unwrap(
    api.POST("/api/v1/sources/{source}/knowledge", { ...about(source), body }),
  );
  const isRenamed = old && old.place !== "dbt" && entries.every((it) => it.id !== old.id);
  await (isRenamed ? removeEntry(source, old) : reloadKnowledge(source));
}

export async function removeEntry(source: Source, { id }: Held) {
  await unwrap(
    api.DELETE("/api/v1/sources/{source}/knowledge/entries/{id}", {
      params: { path: { source: source.id, id } },
    }),
  );
  await reloadKnowledge(source);
}

export async function approveEntries(source: Source, entries: Held[]) {
  const body = { ids: entries.map((it) => it.id) };
  await unwrap(api.POST("/api/v1/sources/{source}/knowledge/approve", { ...about(source), body }));
  await reloadKnowledge(source);
}

/** What the model drafted before a failure is saved too. */
export function draftDescriptions(source: Source) {
  return unwrap(api.POST("/api/v1/sources/{source}/knowledge/draft", about(source))).finally(() =>
    reload(["knowledge", source.name], ["tables", source.name]),
  );
}
