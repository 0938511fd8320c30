import { useQuery } from "@tanstack/react-query";
import { Check, CircleCheck, Pencil, Table2 } from "lucide-react";
import { useState } from "react";
import { api, unwrap, type Schemas } from "../api/client";
import type { Source } from "../api/sources";
import { formatMoment } from "../lib/words";
import { ActionButton, Confirm, EmptyCard, reload, Section, useDialog, useMore } from "../manage";
import { Sql } from "../sql/Sql";
import { differences, laidOut } from "../sql/tokens";
import { Button, FormDialog, Loaded, toast } from "../ui";
import { QueryField, QueryRows } from "./queries";

type Review = Schemas["Review"];

export const MOST_REVIEWS = 500;
const ACCEPTED = "Saved as a verified query";

export function useReviews(source: Source) {
  return useQuery({
    queryKey: ["reviews", source.name],
    enabled: source.can_manage,
    refetchOnMount: "always",
    queryFn: async () => {
      const params = { path: { source: source.id }, query: { limit: MOST_REVIEWS } };
      return (await unwrap(api.GET("/api/v1/sources/{source}/reviews", { params }))).reviews;
    },
  });
}

/** With no query, it is dismissed. */
async function settle(source: Source, { answer_id }: Review, sql?: string) {
  const params = { path: { source: source.id, answer_id } };
  await unwrap(
    sql === undefined
      ? api.DELETE("/api/v1/sources/{source}/reviews/{answer_id}", { params })
      : api.POST("/api/v1/sources/{source}/reviews/{answer_id}/accept", { params, body: { sql } }),
  );
  await reload(["reviews", source.name], ["knowledge", source.name]);
}

export function Reviews({ source }: { source: Source }) {
  const reviews = useReviews(source);
  const [shown, more] = useMore(reviews.data ?? [], 20);
  const { dialog, open, close } = useDialog();
  const dismiss = (review: Review) =>
    open(
      <Confirm
        title="Dismiss this report?"
        quote={review.question}
        verb="Dismiss"
        action={() => settle(source, review)}
        done="Dismissed"
        onClose={close}
      >
        It leaves the list for good, and no query is verified.
      </Confirm>,
    );
  return (
    <Section
      title="Answers marked wrong"
      description="Accept a correction, and everyone who asks that question gets the right query."
    >
      <Loaded query={reviews}>
        {() =>
          shown.length === 0 ? (
            <EmptyCard icon={CircleCheck} title="Nothing to review">
              When someone marks an answer from this source as wrong, it waits for you here.
            </EmptyCard>
          ) : (
            shown.map((review) => (
              <ReviewCard
                key={review.answer_id}
                source={source}
                review={review}
                onEdit={() => open(<Correction source={source} review={review} onClose={close} />)}
                onDismiss={() => dismiss(review)}
              />
            ))
          )
        }
      </Loaded>
      {more}
      {dialog}
    </Section>
  );
}

interface ReviewProps {
  source: Source;
  review: Review;
}

function ReviewCard({
  source,
  review,
  onEdit,
  onDismiss,
}: ReviewProps & { onEdit: () => void; onDismiss: () => void }) {
  const { question, sql, correction, marked_by, marked_at } = review;
  const [showsRows, setShowsRows] = useState(false);
  const [removed, added] = sql && correction ? differences(sql, correction) : [[], []];
  const sides = [
    { caption: "The query that answered", sql, marks: removed, markAs: "removed" },
    { caption: `${marked_by}’s correction`, sql: correction, marks: added, markAs: "added" },
  ] as const;
  return (
    <article className="review card padded stack" aria-label={question}>
      <div>
        <h3 className="written">{question}</h3>
        <p className="muted small">
          Marked wrong by {marked_by}
          {!correction && ", with no correction"} · {formatMoment(marked_at)}
        </p>
      </div>
      {(sql ?? correction) && (
        <div className="review-sides">
          {sides.map(
            ({ caption, sql, marks, markAs }) =>
              sql && (
                <figure key={markAs} className="stack tight">
                  <figcaption className="muted small">{caption}</figcaption>
                  <Sql sql={sql} marks={marks} markAs={markAs} />
                  {showsRows && <QueryRows source={source} sql={sql} />}
                </figure>
              ),
          )}
        </div>
      )}
      <div className="row wrap">
        {correction && (
          <ActionButton
            variant="primary"
            icon={Check}
            action={() => settle(source, review, correction)}
            done={ACCEPTED}
          >
            Accept the correction
          </ActionButton>
        )}
        <Button small icon={Pencil} onClick={onEdit}>
          {correction ? "Edit it" : "Correct it"}
        </Button>
        {(sql ?? correction) && (
          <Button small icon={Table2} onClick={() => setShowsRows(!showsRows)}>
            {showsRows ? "Hide" : sql && correction ? "Compare" : "Show"} the rows
          </Button>
        )}
        <Button small variant="ghost" className="review-dismiss" onClick={onDismiss}>
          Dismiss
        </Button>
      </div>
    </article>
  );
}

function Correction({ source, review, onClose }: ReviewProps & { onClose: () => void }) {
  const [sql, setSql] = useState(laidOut(review.correction ?? review.sql ?? ""));
  return (
    <FormDialog
      wide
      title="Correct the query"
      description={review.question}
      submitLabel="Save as verified"
      disabled={!sql.trim()}
      onSubmit={() => settle(source, review, sql).then(() => toast(ACCEPTED))}
      onClose={onClose}
    >
      <QueryField source={source} value={sql} onChange={setSql} />
    </FormDialog>
  );
}
