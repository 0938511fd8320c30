import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { Badge, Button, ErrorNotice, type Tone } from "../../ui";

/** One of the server's codes, such as `model_failed`, as a label. */
export function labelOf(code: string): string {
  const words = code.replaceAll("_", " ").replace(/\b(api|sql)\b/g, (it) => it.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

const TONES: Record<string, Tone> = {
  ok: "good",
  answered: "good",
  cancelled: "neutral",
  needs_clarification: "neutral",
  unanswerable: "warn",
  refused: "warn",
};

export function Outcome({ outcome }: { outcome: string }) {
  return <Badge tone={TONES[outcome] ?? "bad"}>{outcome === "ok" ? "OK" : labelOf(outcome)}</Badge>;
}

export const PROTOCOLS: Record<string, string> = {
  rest: "Web or REST",
  openai: "OpenAI API",
  inference: "Inference API",
  mcp: "MCP",
};

interface ChoiceProps {
  label: string;
  /** What choosing none is called. */
  any: string;
  options: Record<string, string>;
  value: string;
  onChange: (value: string) => void;
}

export function Choice({ label, any, options, value, onChange }: ChoiceProps) {
  return (
    <select
      className="input narrowing"
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    >
      <option value="">{any}</option>
      {Object.entries(options).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

/** For a list that the server gives a page at a time, the latest first. */
export const PAGED = {
  staleTime: 0,
  initialPageParam: undefined as string | undefined,
  getNextPageParam: (page: { next?: string | null }) => page.next ?? undefined,
};

export function Older({ query }: { query: UseInfiniteQueryResult }) {
  return (
    <>
      <ErrorNotice error={query.isFetchNextPageError && query.error} />
      {query.hasNextPage && (
        <Button
          small
          variant="ghost"
          className="more"
          busy={query.isFetchingNextPage}
          onClick={() => void query.fetchNextPage()}
        >
          Show older ones
        </Button>
      )}
    </>
  );
}
