import type { Schemas } from "../api/client";
import type { Result } from "../answer/columns";

export type TurnEvent = Schemas["TurnEvent"];

export interface Step {
  step: string;
  message: string;
  detail?: string;
  done?: number | null;
  total?: number | null;
}

/** What has arrived of an answer. */
export interface Progress {
  steps: Step[];
  sql?: string;
  findings: Schemas["Finding"][];
  result?: Result;
  summary: string;
}

export const NO_PROGRESS: Progress = { steps: [], findings: [], summary: "" };

const TOOLS: Record<string, string> = {
  search: "Searching the schema",
  run_query: "Looking at the data",
  propose_fact: "Noting a fact",
};

export function advance(progress: Progress, event: TurnEvent): Progress {
  const { steps } = progress;
  switch (event.type) {
    case "step": {
      const earlier = steps.at(-1)?.step === event.step ? steps.slice(0, -1) : steps;
      const isRedraft = event.step === "drafting" && earlier.some((it) => it.step === "checking");
      const { step, message, done, total } = event;
      return {
        ...progress,
        steps: [
          ...earlier,
          { step, message: isRedraft ? "Writing another draft" : message, done, total },
        ],
      };
    }
    case "tool_call":
      return {
        ...progress,
        steps: [
          ...steps,
          { step: "tool", message: TOOLS[event.tool] ?? "Investigating", detail: event.input },
        ],
      };
    case "sql":
      return { ...progress, sql: event.sql };
    case "findings":
      return { ...progress, findings: event.findings };
    case "rows":
      return { ...progress, result: event };
    case "explanation":
      return { ...progress, summary: (event.replaces ? "" : progress.summary) + event.text };
    default:
      return progress;
  }
}
