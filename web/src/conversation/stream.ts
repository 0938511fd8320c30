import { api, ApiError, unwrap, type Schemas } from "../api/client";
import { readEvents } from "../api/events";
import type { TurnEvent } from "./progress";

/** The waits before each try to reconnect. */
const PAUSES = [300, 1000, 2000, 4000, 8000];
const headers = { accept: "text/event-stream" };

interface Listener {
  onEvent: (event: TurnEvent) => void;
  onConnection: (isLost: boolean) => void;
  signal: AbortSignal;
}

/**
 * Asks a question, or rejoins the answer with that id, and follows it through lost connections.
 * A question is never sent twice.
 */
export async function follow(
  start: Schemas["AskRequest"] | string,
  { onEvent, onConnection, signal }: Listener,
): Promise<Schemas["Answer"]> {
  let id = typeof start === "string" ? start : undefined;
  let seen: string | undefined;
  const options = { parseAs: "stream", signal } as const;
  const open = () =>
    id === undefined && typeof start !== "string"
      ? unwrap(api.POST("/api/v1/ask", { ...options, headers, body: start }))
      : unwrap(
          api.GET("/api/v1/answers/{id}/events", {
            ...options,
            headers: { ...headers, "last-event-id": seen },
            params: { path: { id: id ?? "" } },
          }),
        );

  for (let failures = 0; ; failures++) {
    let last: TurnEvent | undefined;
    try {
      const body = await open();
      onConnection(false);
      for await (const sent of body ? readEvents(body) : []) {
        last = JSON.parse(sent.data) as TurnEvent;
        [seen, failures] = [sent.id ?? seen, 0];
        if (last.type === "started") id = last.id;
        onEvent(last);
      }
    } catch (error) {
      signal.throwIfAborted();
      const isRefusal =
        error instanceof ApiError && !["unreachable", "bad_reply"].includes(error.code);
      if (isRefusal || (id === undefined && error instanceof ApiError)) throw error;
    }
    if (last?.type === "answer") return last.answer;
    if (last?.type === "error") throw ApiError.of(200, last);
    if (id === undefined || failures >= PAUSES.length) throw ApiError.unreachable();
    onConnection(true);
    await new Promise((resolve) => setTimeout(resolve, PAUSES[failures]));
    signal.throwIfAborted();
  }
}
