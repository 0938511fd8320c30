import { useQuery } from "@tanstack/react-query";
import { useStored } from "../lib/stored";
import { api, unwrap, type Schemas } from "./client";

export type Source = Schemas["Available"];
export type TableDetail = Schemas["TableDetail"];

export function useSources() {
  return useQuery({
    queryKey: ["sources"],
    queryFn: async () => (await unwrap(api.GET("/api/v1/sources"))).sources,
  });
}

/** The source that new questions go to, and that the data pages show. */
export function useCurrentSource() {
  const sources = useSources().data;
  const [name, choose] = useStored("source");
  return [sources?.find((it) => it.name === name) ?? sources?.[0], choose] as const;
}

/** A source's first thousand tables. */
export function useTables(source: string | undefined) {
  return useQuery({
    queryKey: ["tables", source],
    enabled: source !== undefined,
    staleTime: 300_000,
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/sources/{source}/tables", {
          params: { path: { source: source ?? "" }, query: { limit: 1000 } },
        }),
      ),
  });
}
