import type { Schemas } from "../api/client";

export type Result = Pick<Schemas["Rows"], "columns" | "rows" | "truncated">;

/** A `code` is a number that names something, such as an id, and is neither summed nor grouped in thousands. */
export type Role = "measure" | "time" | "code" | "label";

export interface Column {
  place: number;
  name: string;
  title: string;
  role: Role;
  format: (cell: unknown) => string;
}

const NUMERIC = /^-?\d+(\.\d+)?$/;
const MOMENT =
  /^(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(\.\d+)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?)?$/;
const QUARTER = /^(\d{4})[- ]?Q([1-4])$/;
const CODE_NAME = /(^| )(id|key|code|zip|postcode|phone|sku|isbn|no)$| number$/;
const PERIOD_NAME = /(^| )(year|yr|quarter|month|week|day|hour)$/;
const AGGREGATE_NAME = /\b(count|sum|total|avg|average|per)\b/;
const RELATIVE_NAME = /\b(this|last)\b/;
const MONEY_NAME = /\b(revenue|price|amount|total|sales|cost|spent|spend|salary|profit)\b/;
const AGGREGATES: Record<string, string> = {
  count: "Count of",
  sum: "Total",
  avg: "Average",
  min: "Lowest",
  max: "Highest",
};

export const isNull = (cell: unknown) => cell === null || cell === undefined;

/** A cell with nothing rounded or reworded. */
export const exact = (cell: unknown) =>
  typeof cell === "string" ? cell : (JSON.stringify(cell) ?? "");

/** `unit_price` is "Unit price", and `AVG(t.price)` "Average price". Other expressions stay. */
export function titleOf(name: string): string {
  if (/^count(_star\(\)|\(\*\))$/i.test(name)) return "Count";
  const [, aggregate = "", inner = ""] =
    /^(\w+)\((?:distinct )?(?:\w+\.)?(\w+)\)$/i.exec(name) ?? [];
  const verb = AGGREGATES[aggregate.toLowerCase()];
  const plain = verb ? `${verb} ${inner}`.replace(/^Total total/i, "Total") : name;
  if (!/^[\p{L}\p{N}_ ]+$/u.test(plain)) return name;
  const spaced = plain.replace(
    /([a-z])([A-Z])(?=[a-z])/g,
    (_, end: string, start: string) => `${end} ${start.toLowerCase()}`,
  );
  const words = spaced
    .replace(/(?<=[a-z])ID$/, " ID")
    .replaceAll("_", " ")
    .replace(/\bid\b/gi, "ID")
    .trim();
  return words.charAt(0).toUpperCase() + words.slice(1) || name;
}

/** Milliseconds for a date, a month or a quarter, with its clock read as UTC's. */
export function timeOf(cell: unknown): number | undefined {
  if (typeof cell !== "string") return undefined;
  const quarter = QUARTER.exec(cell);
  if (quarter) return Date.UTC(Number(quarter[1]), (Number(quarter[2]) - 1) * 3);
  const parts = MOMENT.exec(cell);
  if (!parts) return undefined;
  const [, year, month, day = "01", hour = "00", minute = "00", second = "00", fraction = ""] =
    parts;
  const date = new Date(
    `${year}-${month}-${day}T${hour}:${minute}:${second}${fraction.slice(0, 4)}Z`,
  );
  // 30 February would pass for a day in March.
  return date.getUTCDate() === Number(day) ? date.getTime() : undefined;
}

export function describe({ columns, rows }: Result, locale?: string): Column[] {
  return columns.map(({ name, type }, place) => {
    const cells = rows.map((row) => row[place]).filter((it) => !isNull(it));
    const title = titleOf(name);
    const role = roleOf(title.toLowerCase(), type, cells);
    const format =
      role === "measure"
        ? numberFormat(title.toLowerCase(), type, cells, locale)
        : role === "time"
          ? timeFormat(cells, locale)
          : plainly;
    return { place, name, title, role, format: (cell) => (isNull(cell) ? "—" : format(cell)) };
  });
}

function roleOf(name: string, type: string, cells: unknown[]): Role {
  const all = (test: (cell: unknown) => boolean) => cells.length > 0 && cells.every(test);
  const isPeriod =
    (PERIOD_NAME.test(name) || name.startsWith("strftime")) &&
    !AGGREGATE_NAME.test(name) &&
    !RELATIVE_NAME.test(name);
  if (isPeriod && all((it) => /^(\d\d?|[12]\d{3})$/.test(exact(it)))) return "time";
  if (type === "date" || type === "timestamp" || all((it) => timeOf(it) !== undefined))
    return "time";
  if (!["integer", "real", "decimal"].includes(type) && !all((it) => typeof it === "number"))
    return "label";
  return CODE_NAME.test(name) && !AGGREGATE_NAME.test(name) ? "code" : "measure";
}

const plainly = (cell: unknown) =>
  typeof cell === "boolean" ? (cell ? "Yes" : "No") : exact(cell);

/** The column's cells share their decimal places, so that they line up. */
function numberFormat(name: string, type: string, cells: unknown[], locale?: string) {
  const placesOf = (cell: unknown) => {
    const isWhole = typeof cell !== "number" || Number.isInteger(cell);
    // Thirteen digits leave out the noise of a sum of floats.
    const text = isWhole ? exact(cell) : String(Number(cell.toPrecision(13)));
    return text.includes("e-") ? 20 : (/\.(\d*?)0*$/.exec(text)?.[1]?.length ?? 0);
  };
  const needed = cells.reduce<number>((most, it) => Math.max(most, placesOf(it)), 0);
  const isSmall = cells.every((it) => Math.abs(Number(it)) < 1);
  const isMoney = MONEY_NAME.test(name) && (needed > 0 || type === "decimal");
  const isCoordinate = /\b(lat|lng|lon|latitude|longitude)\b/.test(name);
  const places = isCoordinate
    ? Math.min(needed, 6)
    : needed > 4
      ? isSmall
        ? 4
        : 2
      : Math.max(needed, isMoney ? 2 : 0);
  const fixed = new Intl.NumberFormat(locale, {
    minimumFractionDigits: places,
    maximumFractionDigits: places,
  });
  const tiny = new Intl.NumberFormat(locale, { maximumSignificantDigits: 3 });
  return (cell: unknown) => {
    if (typeof cell !== "number" && !NUMERIC.test(exact(cell))) return exact(cell);
    const size = Math.abs(Number(cell));
    if (size > 0 && (size < 1e-9 || (typeof cell === "number" && size >= 1e21)))
      return Number(cell).toExponential(2);
    // Intl keeps every digit of a number that is given as text.
    return (size > 0 && size < 10 ** -places ? tiny : fixed).format(cell as number);
  };
}

/** A time is shown as the database gave it, never moved to the reader's zone. */
function timeFormat(cells: unknown[], locale?: string) {
  const parts = cells.map((it) => MOMENT.exec(exact(it)));
  const has = (...groups: number[]) =>
    parts.some((it) => groups.some((group) => Number(it?.[group] ?? 0) > 0));
  const hasClock = has(4, 5, 6);
  const format = new Intl.DateTimeFormat(locale, {
    timeZone: "UTC",
    year: "numeric",
    month: "short",
    ...(has(3) && { day: "numeric" }),
    ...(hasClock && { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
    ...(has(6) && { second: "2-digit" }),
  });
  return (cell: unknown) => {
    const [time, own] = [timeOf(cell), MOMENT.exec(exact(cell))];
    if (time === undefined || !own) return exact(cell);
    const zone = hasClock && own[8] ? ` ${own[8].replace(/^(Z|\+00(:?00)?)$/, "UTC")}` : "";
    return format.format(time) + zone;
  };
}

export interface Sort {
  column: Column;
  descending: boolean;
}

/** Numbers and times come before any text among them. Empty cells come last either way. */
export function sorted(rows: unknown[][], { column, descending }: Sort): unknown[][] {
  const collator = new Intl.Collator(undefined, { numeric: true });
  const isNumeric = column.role === "measure" || column.role === "code";
  const keyed = rows.map((row) => {
    const cell = row[column.place];
    const text = exact(cell);
    const number = isNumeric || NUMERIC.test(text) ? Number(cell) : instantOf(text);
    return { row, isEmpty: isNull(cell), text, number, isText: Number.isNaN(number) };
  });
  keyed.sort((one, other) => {
    if (one.isEmpty || other.isEmpty) return Number(one.isEmpty) - Number(other.isEmpty);
    const order =
      one.isText || other.isText
        ? Number(one.isText) - Number(other.isText) || collator.compare(one.text, other.text)
        : one.number - other.number || compareDigits(one.text, other.text);
    return descending ? -order : order;
  });
  return keyed.map((it) => it.row);
}

/** As `timeOf`, but with its zone counted, and NaN for what is no time. */
function instantOf(text: string): number {
  const zone = MOMENT.exec(text)?.[8] ?? "";
  const [, sign = "", hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(zone) ?? [];
  const offset = (Number(hours) * 60 + Number(minutes)) * 60_000;
  return (timeOf(text) ?? NaN) - (sign === "-" ? -offset : offset);
}

/** For values that a double cannot tell apart, and that still differ in their digits. */
function compareDigits(one: string, other: string): number {
  if (one === other) return 0;
  if (!NUMERIC.test(one) || !NUMERIC.test(other)) return one < other ? -1 : 1;
  const scaled = (text: string) => {
    const [whole = "", fraction = ""] = text.split(".");
    return BigInt(whole + fraction.padEnd(one.length + other.length, "0"));
  };
  return Math.sign(Number(scaled(one) - scaled(other)));
}

/** Whether the result is a figure or two to show large, and not a table. */
export function isFigure(rows: unknown[][], columns: Column[]): boolean {
  const isShort = (it: Column) =>
    !isNull(rows[0]?.[it.place]) && it.format(rows[0]?.[it.place]).length <= 40;
  return rows.length === 1 && columns.length <= 3 && columns.every(isShort);
}
