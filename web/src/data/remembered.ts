import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "../api/client";
import type { Source } from "../api/sources";
import { reload } from "../manage";

/** One's own preferences, facts and lessons, with what is offered or published on the source. */
export function useRemembered(source: Source) {
  return useQuery({
    queryKey: ["memories", source.name],
    refetchOnMount: "always",
    queryFn: async () => {
      const which = { source: source.id };
      const [own, shared] = await Promise.all([
        unwrap(api.GET("/api/v1/memories", { params: { query: which } })),
        unwrap(api.GET("/api/v1/sources/{source}/publications", { params: { path: which } })),
      ]);
      return { ...own, ...shared };
    },
  });
}

async function change<T>(call: Parameters<typeof unwrap<T>>[0]) {
  await unwrap(call);
  await reload(["memories"]);
}

/** With no source, it is a preference. */
export const remember = (text: string, source?: Source) =>
  change(api.POST("/api/v1/memories", { body: { text, source: source?.id } }));

export const approveMemory = (id: string) =>
  change(api.POST("/api/v1/memories/{id}/approve", { params: { path: { id } } }));

export const forgetMemory = (id: string) =>
  change(api.DELETE("/api/v1/memories/{id}", { params: { path: { id } } }));

export const forgetLesson = (id: string) =>
  change(api.DELETE("/api/v1/lessons/{id}", { params: { path: { id } } }));

const PUBLICATION = "/api/v1/sources/{source}/publications/{id}";

export const publish = (source: Source, id: string) =>
  change(api.PUT(PUBLICATION, { params: { path: { source: source.id, id } } }));

export const unpublish = (source: Source, id: string) =>
  change(api.DELETE(PUBLICATION, { params: { path: { source: source.id, id } } }));
