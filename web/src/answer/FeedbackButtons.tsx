import { useMutation } from "@tanstack/react-query";
import { ThumbsDown, ThumbsUp } from "lucide-react";
import { useState } from "react";
import { SqlEditor } from "../sql/SqlEditor";
import { isSameQuery, laidOut } from "../sql/tokens";
import { Button, Checkbox, FormDialog, toastError } from "../ui";
import { giveFeedback, type Answer, type Verdict } from "./feedback";

interface FeedbackProps {
  answer: Answer;
  source: string;
  verdict?: Verdict | null;
}

export function FeedbackButtons({ answer, source, verdict }: FeedbackProps) {
  const [isCorrecting, setCorrecting] = useState(false);
  const verify = useMutation({
    mutationFn: () => giveFeedback(answer, { verdict: "right" }),
    onError: toastError,
  });
  const isCorrected = verdict?.verdict === "wrong" && Boolean(verdict.sql);
  return (
    <div className="row feedback" role="group" aria-label="Is this answer right?">
      <Button
        small
        variant="ghost"
        icon={ThumbsUp}
        title="Save its query as verified"
        aria-pressed={verdict?.verdict === "right"}
        busy={verify.isPending}
        onClick={() => verify.mutate()}
      >
        Right
      </Button>
      <Button
        small
        variant="ghost"
        icon={ThumbsDown}
        aria-pressed={verdict?.verdict === "wrong"}
        onClick={() => setCorrecting(true)}
      >
        {isCorrected ? "Corrected" : "Wrong"}
      </Button>
      {isCorrecting && (
        <CorrectionDialog {...{ answer, source, verdict }} onClose={() => setCorrecting(false)} />
      )}
    </div>
  );
}

function CorrectionDialog({
  answer,
  source,
  verdict,
  onClose,
}: FeedbackProps & { onClose: () => void }) {
  const earlier = verdict?.verdict === "wrong" ? verdict.sql : undefined;
  const [hasQuery, setHasQuery] = useState(Boolean(earlier));
  const [sql, setSql] = useState(laidOut(earlier ?? answer.sql ?? ""));
  return (
    <FormDialog
      wide={hasQuery}
      title="Mark this answer as wrong"
      description="It goes to the review queue. To get a better answer now, say what is wrong in a follow-up."
      submitLabel={hasQuery ? "Save the correction" : "Mark as wrong"}
      disabled={hasQuery && (!sql.trim() || isSameQuery(sql, answer.sql ?? ""))}
      onSubmit={() => giveFeedback(answer, { verdict: "wrong", sql: hasQuery ? sql : undefined })}
      onClose={onClose}
    >
      <Checkbox
        label="I know the right query"
        checked={hasQuery}
        onChange={(event) => setHasQuery(event.target.checked)}
      />
      {hasQuery && (
        <SqlEditor label="The right query" checked source={source} value={sql} onChange={setSql} />
      )}
    </FormDialog>
  );
}
