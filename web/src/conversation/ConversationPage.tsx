import { Database, MessageSquareOff } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { Link } from "wouter";
import { ApiError } from "../api/client";
import { useSources } from "../api/sources";
import { readStored, writeStored } from "../lib/stored";
import { Button, EmptyState, ErrorState, Notice, Skeleton, toastError, useTitle } from "../ui";
import { Composer, focusComposer, refocusComposer } from "./Composer";
import { ask, before, stop, useLiveTurn, type LiveTurn } from "./live";
import { useConversation, type Conversation } from "./queries";
import { Turn } from "./Turn";

/** Each may hold a chart and thousands of rows. */
const TURNS_AT_ONCE = 20;

export function ConversationPage({ id }: { id: string }) {
  const live = useLiveTurn(id);
  const { data, error, refetch } = useConversation(id, !live?.isFirst);
  useTitle(data?.title);

  if (error instanceof ApiError && error.status === 404 && !live) {
    return (
      <EmptyState
        icon={MessageSquareOff}
        title="There is no such conversation"
        action={
          <Link className="button" href="/">
            Ask a new question
          </Link>
        }
      >
        It was deleted, or it is someone else’s. Conversations are private.
      </EmptyState>
    );
  }
  // A first turn that the server never saved has no conversation there, and the cache forgets.
  const conversation =
    data ??
    (live && (error || live.isFirst)
      ? { id, source: live.source, title: live.question, turns: [] }
      : undefined);
  if (conversation) return <Thread {...{ id, conversation, live }} />;
  if (error)
    return (
      <ErrorState
        title="This conversation could not be loaded"
        error={error}
        onRetry={() => void refetch()}
      />
    );
  return (
    <div className="thread">
      <Skeleton lines={5} />
    </div>
  );
}

function Thread({
  id,
  conversation: { title, source, turns: saved },
  live,
}: {
  id: string;
  conversation: Conversation;
  live?: LiveTurn;
}) {
  const turns = [...before(saved, live), ...(live ? [live] : [])];
  const [first, setFirst] = useState(Math.max(0, turns.length - TURNS_AT_ONCE));
  const thread = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (turns.length > 1) thread.current?.lastElementChild?.scrollIntoView({ block: "start" });
  }, [turns.length]);

  const draftKey = `draft.${id}`;
  const onAsk = (question: string, allowCostly?: boolean) => {
    ask(id, source, question, allowCostly);
    refocusComposer();
  };
  const onEdit = (question: string) => {
    const typed = readStored(draftKey, "tab").trim();
    writeStored(draftKey, typed.includes(question) ? typed : `${question}\n${typed}`.trim(), "tab");
    focusComposer();
  };
  const isListed = useSources().data?.some((it) => it.name === source) ?? true;
  const isClosed = !isListed && saved.some((it) => it.withheld);
  const isRunning = live && !live.error;
  const answer = live ? undefined : saved.at(-1)?.answer;

  return (
    <div className="conversation">
      <header className="conversation-header">
        <h1 className="truncate">{title}</h1>
        <span className="row muted small">
          <Database aria-hidden />
          <span className="truncate">{source}</span>
        </span>
      </header>
      <div className="conversation-scroll">
        <div ref={thread} className="thread">
          {first > 0 && (
            <Button
              className="earlier"
              small
              onClick={() => setFirst(Math.max(0, first - TURNS_AT_ONCE))}
            >
              Show earlier questions
            </Button>
          )}
          {turns.map(
            (turn, place) =>
              place >= first && (
                <Turn
                  // A question from another tab moves a turn, and its rows must move with it.
                  key={("progress" in turn ? turn.id : turn.answer?.id) ?? place}
                  {...{ source, turn }}
                  {...(place === turns.length - 1 && !isClosed && { onAsk, onEdit })}
                />
              ),
          )}
        </div>
      </div>
      <p className="visually-hidden" role="status">
        {isRunning ? live.progress.steps.at(-1)?.message : (answer?.message ?? answer?.summary)}
      </p>
      <div className="conversation-footer">
        {isClosed && !isRunning ? (
          <Notice
            action={
              <Link className="button small" href="/">
                Ask a new question
              </Link>
            }
          >
            You can no longer ask {source || "this source"}, so this conversation cannot go on.
          </Notice>
        ) : (
          <Composer
            draftKey={draftKey}
            placeholder={
              answer?.status === "needs_clarification"
                ? "Reply in your own words"
                : "Ask a follow-up"
            }
            onAsk={onAsk}
            onStop={isRunning ? () => void stop(id).catch(toastError) : undefined}
          />
        )}
      </div>
    </div>
  );
}
