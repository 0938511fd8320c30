import type { Schemas } from "../../api/client";

export const DAY = 86_400_000;

export const UNPRICED = "The model’s price is not set on the server";

/** In the currency of the server's prices. Neither an unknown cost nor a small one reads as zero. */
export function formatCost(cost: number | null | undefined, locale?: string): string {
  if (typeof cost !== "number") return "Unknown";
  return cost.toLocaleString(
    locale,
    cost > 0 && cost < 0.01
      ? { maximumSignificantDigits: 2 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 },
  );
}

export const tokensOf = (usage: Schemas["Tokens"]) => usage.input_tokens + usage.output_tokens;

export interface Sum {
  turns: number;
  tokens: number;
  /** Null if any part of it is unknown. */
  cost: number | null;
}

export const NOTHING: Sum = { turns: 0, tokens: 0, cost: 0 };

export function sumsBy(days: Schemas["UsageDay"][], key: "day" | "user"): Map<string, Sum> {
  const sums = new Map<string, Sum>();
  for (const day of days) {
    const { turns, tokens, cost } = sums.get(day[key]) ?? NOTHING;
    sums.set(day[key], {
      turns: turns + day.turns,
      tokens: tokens + tokensOf(day),
      cost: cost === null || typeof day.cost !== "number" ? null : cost + day.cost,
    });
  }
  return sums;
}

/** The server's days are in UTC. */
export const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);

export const formatDay = (day: string) =>
  new Date(day).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
