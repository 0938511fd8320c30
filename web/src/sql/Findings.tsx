import { Wrench } from "lucide-react";
import type { Schemas } from "../api/client";
import { sentence } from "../lib/words";
import { TONE_ICONS } from "../ui";
import "./sql.css";

export type Finding = Schemas["Finding"];

const TONES = { error: "bad", warning: "warn", note: "neutral" } as const;

export function Findings({ findings }: { findings: Finding[] }) {
  return (
    <ul className="findings">
      {findings.map(({ severity, fixed, message, hint }, place) => {
        const Icon = fixed ? Wrench : TONE_ICONS[TONES[severity]];
        return (
          <li key={place}>
            <Icon
              className={fixed ? "good" : TONES[severity]}
              role="img"
              aria-label={fixed ? "mended" : severity}
            />
            <p className="grow">
              {sentence(message)}{" "}
              {hint && !fixed && <span className="muted">{sentence(hint)}</span>}
            </p>
          </li>
        );
      })}
    </ul>
  );
}
