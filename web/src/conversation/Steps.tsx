import { Check } from "lucide-react";
import { counted, formatBytes } from "../lib/words";
import { Progress, Spinner } from "../ui";
import type { Step } from "./progress";

const STARTING: Step = { step: "starting", message: "Reading the question" };

export function Steps({ steps }: { steps: Step[] }) {
  return (
    <ol className="steps" aria-label="Steps">
      {(steps.length > 0 ? steps : [STARTING]).map((step, place, all) => {
        const isCurrent = place === all.length - 1;
        const isMeasured = isCurrent && step.step !== "queued" && Boolean(step.total);
        return (
          <li key={place} aria-current={isCurrent ? "step" : undefined}>
            {isCurrent ? <Spinner /> : <Check aria-hidden />}
            <span>{step.message}</span>
            {isMeasured && <Progress label={step.message} done={step.done} total={step.total} />}
            <span className="truncate step-detail">
              {step.detail ?? (isCurrent && measure(step))}
            </span>
          </li>
        );
      })}
    </ol>
  );
}

function measure({ step, done, total }: Step): string {
  if (!total) return "";
  if (step === "queued") return `${counted(total, "question")} ahead`;
  if (step === "downloading") return `${formatBytes(done ?? 0)} of ${formatBytes(total)}`;
  return `${Math.round(((done ?? 0) / total) * 100)}%`;
}
