import { CircleStop, EyeOff, RotateCcw, WifiOff } from "lucide-react";
import { Answered } from "../answer/Answered";
import { Unanswered } from "../answer/Unanswered";
import { sentence } from "../lib/words";
import { Boundary, Button, Notice } from "../ui";
import { refocusComposer } from "./Composer";
import { retry, type LiveTurn } from "./live";
import type { PastTurn } from "./queries";
import { Steps } from "./Steps";

interface TurnProps {
  source: string;
  turn: PastTurn | LiveTurn;
  /** Given to the last turn only. */
  onAsk?: (question: string, allowCostly?: boolean) => void;
  onEdit?: (question: string) => void;
}

export function Turn(props: TurnProps) {
  return (
    <article className="turn">
      <h2 className="question" dir="auto">
        {props.turn.question}
      </h2>
      <Boundary>
        <Reply {...props} />
      </Boundary>
    </article>
  );
}

/** A live turn and its saved answer give the same tree, so the result does not blink between them. */
function Reply({ source, turn, onAsk, onEdit }: TurnProps) {
  const { question } = turn;
  const again = (onRetry: () => void) =>
    onAsk && (
      <div className="row notice-actions">
        <Button small icon={RotateCcw} onClick={onRetry}>
          Retry
        </Button>
        <Button small variant="ghost" onClick={() => onEdit?.(question)}>
          Edit the question
        </Button>
      </div>
    );

  if ("progress" in turn) {
    const { error, progress, isReconnecting } = turn;
    const actions = again(() => {
      retry(turn);
      refocusComposer();
    });
    if (error?.code === "cancelled")
      return (
        <Notice icon={CircleStop} title="Stopped">
          {actions}
        </Notice>
      );
    if (error?.code === "unreachable") {
      return (
        <Notice tone="bad" icon={WifiOff} title="The connection was lost">
          Your question is kept. Check your network and that Querent is running, then retry.
          {actions}
        </Notice>
      );
    }
    if (error)
      return (
        <Notice tone="bad" title="This question got no answer">
          {error.message}
          {actions}
        </Notice>
      );
    return (
      <>
        {progress.result ? (
          <Answered {...{ question, source }} {...progress} />
        ) : (
          <Steps steps={progress.steps} />
        )}
        {isReconnecting && (
          <Notice tone="warn" icon={WifiOff}>
            The connection was lost. Reconnecting…
          </Notice>
        )}
      </>
    );
  }

  const { answer, feedback, withheld } = turn;
  if (withheld)
    return (
      <Notice icon={EyeOff} title="This answer is hidden">
        {sentence(answer?.message ?? "")}
        {again(() => onAsk?.(question))}
      </Notice>
    );
  if (!answer) {
    return (
      <Notice icon={CircleStop} title="No answer">
        {onAsk && "It was stopped, or is still being answered in another window."}
        {again(() => onAsk?.(question))}
      </Notice>
    );
  }
  if (answer.status !== "answered") return <Unanswered {...{ question, source, answer, onAsk }} />;
  const { summary, sql, findings } = answer;
  return (
    <>
      <Answered
        {...{ question, source, summary, sql, findings, answer }}
        result={answer.ran ? answer : undefined}
        verdict={feedback}
      />
    </>
  );
}
