import { Database, MessageSquareOff } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { Link } from "wouter";
import { ApiError } from "../api/client";
import { writeStored } from "../lib/stored";
import { Button, EmptyState, ErrorState, Skeleton, toastError, useTitle } from "../ui";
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
  // A first turn that the server never saved has no conversation there.
  const conversation =
    data ??
    (live && error ? { id, source: live.source, title: live.question, turns: [] } : undefined);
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
    writeStored(draftKey, question, "tab");
    focusComposer();
  };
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
                  key={place}
                  {...{ source, turn }}
                  {...(place === turns.length - 1 && { onAsk, onEdit })}
                />
              ),
          )}
        </div>
      </div>
      <p className="visually-hidden" role="status">
        {isRunning ? live.progress.steps.at(-1)?.message : (answer?.message ?? answer?.summary)}
      </p>
      <div className="conversation-footer">
        <Composer
          draftKey={draftKey}
          placeholder={
            answer?.status === "needs_clarification" ? "Reply in your own words" : "Ask a follow-up"
          }
          onAsk={onAsk}
          onStop={isRunning ? () => void stop(id).catch(toastError) : undefined}
        />
      </div>
    </div>
  );
}
