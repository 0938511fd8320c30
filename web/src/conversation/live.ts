// The last turn of each conversation, until the server has saved its answer. It lives outside
// React, so that it goes on while another page is shown, and in the tab's storage, for a reload.

import { useSyncExternalStore } from "react";
import { api, ApiError, queryClient, unwrap } from "../api/client";
import { readStored, writeStored } from "../lib/stored";
import { messageOf } from "../lib/words";
import { advance, NO_PROGRESS, type Progress } from "./progress";
import {
  conversationKey,
  refreshHistory,
  updateTurns,
  type Conversation,
  type PastTurn,
} from "./queries";
import { follow } from "./stream";

interface Question {
  conversation: string;
  source: string;
  question: string;
  allowCostly?: boolean;
  /** The server may not have the conversation yet. */
  isFirst: boolean;
  /** The answer's, once the server has named it. */
  id?: string;
  error?: { code: string; message: string };
}

export interface LiveTurn extends Question {
  progress: Progress;
  isReconnecting?: boolean;
}

const STOPPED = { code: "cancelled", message: "" };
const UNSENT = {
  code: "unsent",
  message: "The page was closed before this question was taken. Retry to ask it again.",
};

let turns: Readonly<Record<string, LiveTurn>> = {};
const stoppers = new Map<string, () => Promise<void>>();
const listeners = new Set<() => void>();

const liveTurn = (conversation: string) =>
  Object.hasOwn(turns, conversation) ? turns[conversation] : undefined;

function set(conversation: string, turn: LiveTurn | undefined) {
  const others = Object.entries(turns).filter(([id]) => id !== conversation);
  turns = Object.fromEntries(turn ? [...others, [conversation, turn]] : others);
  writeStored(
    "turns",
    JSON.stringify(Object.values(turns).map((it) => ({ ...it, progress: undefined }))),
    "tab",
  );
  listeners.forEach((it) => it());
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useLiveTurn = (conversation: string) =>
  useSyncExternalStore(subscribe, () => liveTurn(conversation));

/** The saved turns before the live one, which the server may list too. */
export function before(saved: PastTurn[], live: Question | undefined): PastTurn[] {
  if (!live) return saved;
  return saved.filter(({ answer, question }, place) =>
    answer ? answer.id !== live.id : place < saved.length - 1 || question !== live.question,
  );
}

/** Gives the new conversation's id. */
export function startConversation(source: string, question: string): string {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  const conversation = [...bytes].map((it) => it.toString(16).padStart(2, "0")).join("");
  void run({ conversation, source, question, isFirst: true });
  return conversation;
}

export function ask(conversation: string, source: string, question: string, allowCostly?: boolean) {
  const failed = liveTurn(conversation);
  if (failed?.id && failed.question !== question) {
    const unanswered = {
      question: failed.question,
      asked_at: new Date().toISOString(),
    } as PastTurn;
    updateTurns(conversation, (saved) => [...before(saved, failed), unanswered]);
  }
  void run({
    conversation,
    source,
    question,
    allowCostly,
    isFirst: Boolean(failed?.isFirst && !failed.id),
  });
}

export function retry(turn: LiveTurn) {
  // The answer may have been finished while the connection was down.
  const mayRejoin = ["unreachable", "session_ended", "unauthenticated"].includes(
    turn.error?.code ?? "",
  );
  void run({ ...turn, error: undefined, id: mayRejoin ? turn.id : undefined });
}

export async function stop(conversation: string) {
  const turn = liveTurn(conversation);
  if (!turn || turn.error) return;
  set(conversation, { ...turn, error: STOPPED });
  await stoppers.get(conversation)?.();
  await refreshHistory();
}

export const forget = (conversation: string) => set(conversation, undefined);

/** Takes up the turns that this tab had before it was reloaded. */
export function resume() {
  for (const turn of JSON.parse(readStored("turns", "tab") || "[]") as Question[]) {
    if (liveTurn(turn.conversation)) continue;
    if (turn.id && !turn.error) void run(turn);
    else show({ ...turn, error: turn.error ?? UNSENT });
  }
}

function show(turn: Question) {
  const { conversation: id, source, question: title } = turn;
  if (turn.isFirst)
    queryClient.setQueryData<Conversation>(
      conversationKey(id),
      (it) => it ?? { id, source, title, turns: [] },
    );
  set(id, { ...turn, progress: NO_PROGRESS, isReconnecting: false });
}

async function run(turn: Question) {
  const { conversation, source, question, allowCostly } = turn;
  const aborter = new AbortController();
  let isStopped = false;
  let name: (id?: string) => void = () => undefined;
  const named = turn.id ?? new Promise<string | undefined>((resolve) => (name = resolve));
  stoppers.set(conversation, async () => {
    isStopped = true;
    // A turn outlives its stream, and only its first event has the id that cancels it.
    const id = await named;
    aborter.abort();
    if (id) await unwrap(api.POST("/api/v1/answers/{id}/cancel", { params: { path: { id } } }));
  });
  show(turn);
  const change = (changes: (now: LiveTurn) => Partial<LiveTurn>) => {
    const now = liveTurn(conversation);
    if (now && !isStopped) set(conversation, { ...now, ...changes(now) });
  };
  let isListed = false;
  try {
    const answer = await follow(
      turn.id ?? { conversation, source, question, allow_costly: allowCostly },
      {
        signal: aborter.signal,
        onConnection: (isReconnecting) => change(() => ({ isReconnecting })),
        onEvent: (event) => {
          if (event.type === "started") name(event.id);
          change((now) =>
            event.type === "started"
              ? { id: event.id }
              : { progress: advance(now.progress, event) },
          );
          // By any step but this, the server has saved the question.
          if (isListed || event.type !== "step" || event.step === "queued") return;
          isListed = true;
          void refreshHistory();
        },
      },
    );
    if (aborter.signal.aborted) return;
    const answered = { question, answer, asked_at: new Date().toISOString() } as PastTurn;
    updateTurns(conversation, (saved) => [...before(saved, { ...turn, id: answer.id }), answered]);
    forget(conversation);
    void refreshHistory();
  } catch (error) {
    change(() => ({
      error: { code: error instanceof ApiError ? error.code : "failed", message: messageOf(error) },
    }));
  } finally {
    name();
  }
}
