import { expect, test } from "vitest";
import { formatCost, sumsBy } from "./figures";

test("only a cost of nothing reads as zero", () => {
  const costs = [null, undefined, 0, 0.000042, 1234.5];
  expect(costs.map((it) => formatCost(it, "en-US"))).toEqual([
    "Unknown",
    "Unknown",
    "0.00",
    "0.000042",
    "1,234.50",
  ]);
});

test("a sum with an unknown part is unknown", () => {
  const calls = { turns: 1, model_calls: 1, estimated_calls: 0 };
  const used = { ...calls, input_tokens: 9, cached_input_tokens: 5, output_tokens: 1 };
  const days = [
    { ...used, day: "2025-01-02", user: "ann", cost: 2 },
    { ...used, day: "2025-01-02", user: "bob", cost: 1 },
    { ...used, day: "2025-01-01", user: "ann", cost: null },
  ];
  expect(sumsBy(days, "user").get("ann")).toEqual({ turns: 2, tokens: 20, cost: null });
  expect(sumsBy(days, "day").get("2025-01-02")?.cost).toBe(3);
});
