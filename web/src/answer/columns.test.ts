import { describe as suite, expect, test } from "vitest";
import { describe, isFigure, sorted, titleOf, type Result } from "./columns";

type Kind = Result["columns"][number]["type"];

function columnOf(name: string, type: Kind, cells: unknown[], locale = "en-US") {
  const rows = cells.map((it) => [it]);
  const [column] = describe({ columns: [{ name, type }], rows, truncated: false }, locale);
  if (!column) throw new Error("no column");
  return { column, rows, shown: cells.map(column.format) };
}

suite("cells", () => {
  test.each<[string, string, Kind, unknown[], string[]]>([
    ["thousands are grouped", "tracks", "integer", [1234567, -5, null], ["1,234,567", "-5", "—"]],
    ["ids are not", "CustomerId", "integer", [12345], ["12345"]],
    ["however they are spelled", "CustomerID", "integer", [12345], ["12345"]],
    ["or chosen", "last_invoice_id", "integer", [12345], ["12345"]],
    ["nor an order's number", "order_number", "integer", [10248], ["10248"]],
    ["nor are years", "release_year", "integer", [2024], ["2024"]],
    ["but a count of ids is", "COUNT(c.id)", "integer", [12345], ["12,345"]],
    ["and a figure for a year", "sales_last_year", "integer", [2024], ["2,024"]],
    ["a column shares its places", "rating", "real", [4.5, 3], ["4.5", "3.0"]],
    ["money has two", "revenue", "real", [1234.5, 7], ["1,234.50", "7.00"]],
    ["a float's noise is dropped", "x", "real", [0.1 + 0.2], ["0.3"]],
    ["a long fraction is rounded", "mean", "real", [100 / 3], ["33.33"]],
    ["but never to zero", "rate", "real", [12.5, 0.000012345], ["12.50", "0.0000123"]],
    [
      "a huge integer keeps its digits",
      "n",
      "integer",
      ["9007199254740993"],
      ["9,007,199,254,740,993"],
    ],
    [
      "as does a decimal",
      "amount",
      "decimal",
      ["12345678901234567.89"],
      ["12,345,678,901,234,567.89"],
    ],
    ["a coordinate keeps its places", "latitude", "real", [59.329323], ["59.329323"]],
    ["text among numbers stays", "x", "real", [1.5, "NaN"], ["1.5", "NaN"]],
    ["digits in text stay", "reference", "text", ["0012345"], ["0012345"]],
    ["a date stays in its day", "on", "date", ["2024-01-01"], ["Jan 1, 2024"]],
    ["a month has no day", "period", "text", ["2024-02"], ["Feb 2024"]],
    ["midnights are dates", "at", "timestamp", ["2024-03-05T00:00:00"], ["Mar 5, 2024"]],
    [
      "a time keeps its zone",
      "at",
      "timestamp",
      ["2024-03-05T23:30:00+02:00"],
      ["Mar 5, 2024, 23:30 +02:00"],
    ],
    [
      "an impossible date stays",
      "on",
      "date",
      ["2023-02-30", "infinity"],
      ["2023-02-30", "infinity"],
    ],
    ["booleans are words", "is_paid", "boolean", [true, false], ["Yes", "No"]],
  ])("%s", (_, name, type, cells, shown) =>
    expect(columnOf(name, type, cells).shown).toEqual(shown),
  );

  test("follow the reader's locale", () => {
    expect(columnOf("total", "real", [1234.5], "de-DE").shown).toEqual(["1.234,50"]);
  });
});

test.each([
  ["unit_price", "Unit price"],
  ["BillingCountry", "Billing country"],
  ["COUNT(*)", "Count"],
  ["SUM(i.total)", "Total"],
  ["avg(price)", "Average price"],
  ["a - b", "a - b"],
  ["_", "_"],
])("the column %s is titled %s", (name, title) => expect(titleOf(name)).toBe(title));

test("rows sort by value, with empty cells last either way", () => {
  const order = (type: Kind, cells: unknown[], descending: boolean) => {
    const { column, rows } = columnOf("x", type, cells);
    return sorted(rows, { column, descending }).flat();
  };
  const numbers = ["10.5", null, "-2", "9007199254740993", "9", "9007199254740992"];
  const rising = ["-2", "9", "10.5", "9007199254740992", "9007199254740993"];
  expect(order("decimal", numbers, false)).toEqual([...rising, null]);
  expect(order("decimal", numbers, true)).toEqual([...rising.toReversed(), null]);
  expect(order("text", ["b", "Item 10", "Item 9", "Á"], false)).toEqual([
    "Á",
    "b",
    "Item 9",
    "Item 10",
  ]);
});

// prettier-ignore
test.each<[string, Kind, unknown[]]>([
  ["long decimals", "decimal", ["-12345678901234567.5", "-12345678901234567.25", "12345678901234567.25", "12345678901234567.5"]],
  ["numbers kept as text", "text", ["-10", "-3", "1.25", "1.5"]],
  ["text among numbers", "real", [-10, -3, 2, "-", "NaN"]],
  ["times in two zones", "timestamp", ["2024-10-27T02:30:00+02:00", "2024-10-27T02:10:00+01:00", "2024-10-26T23:00:00-04:00"]],
])("%s sort by value", (_, type, rising) => {
  const { column, rows } = columnOf("x", type, rising.toReversed());
  expect(sorted(rows, { column, descending: false }).flat()).toEqual(rising);
});

test("one short row is a figure", () => {
  const figure = (cells: unknown[]) => {
    const { column, rows } = columnOf("x", "unknown", cells);
    return isFigure(rows, [column]);
  };
  expect([[42], [1, 2], [null], ["long ".repeat(20)]].map(figure)).toEqual([
    true,
    false,
    false,
    false,
  ]);
});
