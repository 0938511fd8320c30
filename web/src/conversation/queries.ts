import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, queryClient, unwrap, type Schemas } from "../api/client";

export type Conversation = Schemas["Conversation"];
export type PastTurn = Schemas["PastTurn"];

export const MOST_LISTED = 500;

export const conversationKey = (id: string) => ["conversation", id];

export function useConversation(id: string, isSaved: boolean) {
  return useQuery({
    queryKey: conversationKey(id),
    enabled: isSaved,
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/api/v1/conversations/{id}", {
          params: { path: { id }, query: { limit: MOST_LISTED } },
          signal,
        }),
      ),
  });
}

export function useHistory(search: string, limit: number) {
  return useQuery({
    queryKey: ["history", search, limit],
    placeholderData: keepPreviousData,
    queryFn: async () =>
      (
        await unwrap(
          api.GET("/api/v1/conversations", {
            params: { query: { search: search || undefined, limit } },
          }),
        )
      ).conversations,
  });
}

export const refreshHistory = () => queryClient.invalidateQueries({ queryKey: ["history"] });

export function updateTurns(id: string, update: (turns: PastTurn[]) => PastTurn[]) {
  const queryKey = conversationKey(id);
  const isFetching = queryClient.isFetching({ queryKey }) > 0;
  // What is being fetched may be older than this change.
  if (isFetching) void queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData<Conversation>(
    queryKey,
    (it) => it && { ...it, turns: update(it.turns) },
  );
  if (isFetching) void queryClient.refetchQueries({ queryKey });
}

export async function renameConversation(id: string, title: string) {
  await unwrap(
    api.PATCH("/api/v1/conversations/{id}", { params: { path: { id } }, body: { title } }),
  );
  queryClient.setQueryData<Conversation>(conversationKey(id), (it) => it && { ...it, title });
  await refreshHistory();
}

export const conversationPath = (id: string) => `/c/${encodeURIComponent(id)}`;
