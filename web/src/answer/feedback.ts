import { api, queryClient, unwrap, type Schemas } from "../api/client";
import { updateTurns } from "../conversation/queries";
import { sentence } from "../lib/words";
import { toast } from "../ui";

export type Answer = Schemas["Answer"];
export type Verdict = Schemas["Verdict"];

export async function giveFeedback(answer: Answer, verdict: Verdict) {
  const { verified_sql, notes } = await unwrap(
    api.POST("/api/v1/answers/{id}/feedback", {
      params: { path: { id: answer.id } },
      body: verdict,
    }),
  );
  updateTurns(answer.conversation ?? "", (turns) =>
    turns.map((it) => (it.answer?.id === answer.id ? { ...it, feedback: verdict } : it)),
  );
  // Verified queries, lessons and the review queue have all changed.
  void queryClient.invalidateQueries({ refetchType: "none" });
  const done = verified_sql
    ? "Saved as verified. This question gets this query from now on."
    : `Marked as ${verdict.verdict}.`;
  toast([done, ...notes.map(sentence)].join(" "));
}
