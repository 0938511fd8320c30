import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { readEvents } from "../api/events";
import { advance, NO_PROGRESS, type TurnEvent } from "./progress";
import { follow } from "./stream";

const { fetched } = vi.hoisted(() => ({
  fetched: vi.fn<(request: Request) => Promise<Response>>(),
}));

// Outside a browser a request needs a whole address.
vi.mock("openapi-fetch", async (original) => {
  const { default: create } = await original<typeof import("openapi-fetch")>();
  return { default: () => create({ baseUrl: "http://querent.test", fetch: fetched }) };
});

beforeEach(() => {
  fetched.mockReset().mockRejectedValue(new TypeError("Failed to fetch"));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
});
afterEach(() => vi.useRealTimers());

const STARTED = { type: "started", id: "a1", conversation: "c", source: "s" };
const word = (text: string, replaces = false): TurnEvent => ({
  type: "explanation",
  text,
  replaces,
});
const reply = (first: number, ...events: object[]) =>
  new Response(
    events.map((it, place) => `id: ${first + place}\ndata: ${JSON.stringify(it)}\n\n`).join(""),
  );

async function asked() {
  const events: TurnEvent[] = [];
  const listener = {
    onEvent: (it: TurnEvent) => events.push(it),
    onConnection: () => undefined,
    signal: new AbortController().signal,
  };
  let outcome: unknown;
  follow({ question: "Why?" }, listener).then(
    (it) => (outcome = it),
    (it: unknown) => (outcome = it),
  );
  while (!outcome) await vi.advanceTimersByTimeAsync(1000);
  const requests = fetched.mock.calls.map(
    ([it]) => `${it.method} ${new URL(it.url).pathname} ${it.headers.get("last-event-id")}`,
  );
  return { outcome, requests, summary: events.reduce(advance, NO_PROGRESS).summary };
}

test("events are read wherever the bytes are split, and an unfinished one is dropped", async () => {
  const bytes = new TextEncoder().encode(
    ": alive\n\nid: 1\nevent: a\ndata: é😀\n\ndata:x\r\ndata: y\r\n\r\nid: 3\ndata: cut",
  );
  for (let size = 1; size <= bytes.length; size++) {
    const body = new ReadableStream<Uint8Array>({
      start(stream) {
        for (let at = 0; at < bytes.length; at += size)
          stream.enqueue(bytes.subarray(at, at + size));
        stream.close();
      },
    });
    const events = [];
    for await (const event of readEvents(body)) events.push(event);
    expect(events).toEqual([{ id: "1", data: "é😀" }, { data: "x\ny" }]);
  }
});

test("a stream that breaks goes on from its last event", async () => {
  fetched
    .mockResolvedValueOnce(reply(1, STARTED, word("Five ")))
    .mockResolvedValueOnce(new Response("<h1>Bad gateway</h1>", { status: 502 }))
    .mockResolvedValueOnce(
      reply(3, { type: "new_kind" }, word("rows."), { type: "answer", answer: { id: "a1" } }),
    );
  expect(await asked()).toEqual({
    outcome: { id: "a1" },
    summary: "Five rows.",
    requests: [
      "POST /api/v1/ask null",
      "GET /api/v1/answers/a1/events 2",
      "GET /api/v1/answers/a1/events 2",
    ],
  });
});

test("a stream that falls silent is opened again", async () => {
  const first = new Uint8Array(await reply(1, STARTED).arrayBuffer());
  fetched
    .mockResolvedValueOnce(new Response(new ReadableStream({ start: (it) => it.enqueue(first) })))
    .mockResolvedValueOnce(reply(2, { type: "answer", answer: { id: "a1" } }));
  expect((await asked()).outcome).toEqual({ id: "a1" });
});

test("reconnecting ends", async () => {
  fetched.mockResolvedValueOnce(reply(1, STARTED));
  const { outcome, requests } = await asked();
  expect(outcome).toMatchObject({ code: "unreachable" });
  expect(requests).toHaveLength(6);
});

test("a question that may have arrived is not sent again", async () => {
  expect(await asked()).toMatchObject({
    outcome: { code: "unreachable" },
    requests: ["POST /api/v1/ask null"],
  });
});

test("the server's own error is passed on", async () => {
  const error = { code: "model_failed", message: "the model failed" };
  fetched.mockResolvedValueOnce(reply(1, STARTED, { type: "error", error }));
  expect((await asked()).outcome).toMatchObject(error);
});

test("a summary that failed its check is replaced", () => {
  expect(
    [word("Wrong. "), word("Right ", true), word("now.")].reduce(advance, NO_PROGRESS).summary,
  ).toBe("Right now.");
});

test("a step's progress updates it in place", () => {
  const step = (done: number): TurnEvent => ({
    type: "step",
    step: "downloading",
    message: "Downloading",
    done,
    total: 9,
  });
  expect([step(1), step(5)].reduce(advance, NO_PROGRESS).steps).toMatchObject([
    { done: 5, total: 9 },
  ]);
});
