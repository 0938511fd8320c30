export interface Token {
  text: string;
  kind: "space" | "comment" | "string" | "number" | "keyword" | "other";
  /** In UTF-16 units. */
  start: number;
}

const KEYWORDS = new Set(
  `ALL AND AS ASC BETWEEN BY CASE CAST CROSS DESC DISTINCT ELSE END EXCEPT EXISTS FALSE FETCH FILTER
  FROM FULL GROUP HAVING ILIKE IN INNER INTERSECT INTERVAL IS JOIN LEFT LIKE LIMIT NATURAL NOT NULL NULLS OFFSET ON
  OR ORDER OUTER OVER PARTITION RECURSIVE RIGHT SELECT THEN TOP TRUE UNION USING WHEN WHERE WITH`.split(
    /\s+/,
  ),
);
const JOIN_STARTS = ["NATURAL", "LEFT", "RIGHT", "FULL", "INNER", "CROSS", "OUTER"];
const CLAUSES = new Set([
  ...JOIN_STARTS,
  ..."SELECT FROM JOIN WHERE GROUP HAVING ORDER LIMIT FETCH UNION EXCEPT INTERSECT".split(" "),
]);
const TOKEN =
  /(\s+)|(--.*|\/\*[^]*?\*\/)|('(?:[^']|'')*')|(\d+(?:\.\d+)?\b)|"[^"]*"|`[^`]*`|\[[^\]]*\]|[\p{L}\p{N}_]+|[^]/gu;

/** For display only. Joined, the tokens are the text. */
export function tokenize(sql: string): Token[] {
  return [...sql.matchAll(TOKEN)].map(
    ({ 0: text, 1: space, 2: comment, 3: string, 4: number, index: start }) => {
      const word = KEYWORDS.has(text.toUpperCase()) ? "keyword" : "other";
      return {
        text,
        start,
        kind: space ? "space" : comment ? "comment" : string ? "string" : number ? "number" : word,
      };
    },
  );
}

/** Starts each clause of a one-line query on a new line. Only spaces between tokens change. */
export function layOut(sql: string): Token[] {
  const tokens = tokenize(sql);
  // Dialects disagree on where such a query's strings end.
  if (/[\n\\$#]|--|\bq'/i.test(sql)) return tokens;
  const word = (place: number) => tokens[place]?.text.toUpperCase() ?? "";
  const opensQuery: boolean[] = [];
  return tokens.map((token, place) => {
    if (token.text === "(") opensQuery.push([word(place + 1), word(place + 2)].includes("SELECT"));
    if (token.text === ")") opensQuery.pop();
    const startsClause =
      CLAUSES.has(word(place + 1)) &&
      word(place + 2) !== "(" &&
      !JOIN_STARTS.includes(word(place - 1));
    const breaks = token.kind === "space" && startsClause && opensQuery.at(-1) !== false;
    return breaks ? { ...token, text: `\n${"  ".repeat(opensQuery.length)}` } : token;
  });
}

export const laidOut = (sql: string) =>
  layOut(sql)
    .map((it) => it.text)
    .join("");

const words = (sql: string) => tokenize(sql).filter((it) => it.kind !== "space");

export const isSameQuery = (one: string, other: string) => {
  const plain = (sql: string) =>
    words(sql)
      .map((it) => it.text)
      .join(" ")
      .replace(/ ;$/, "");
  return plain(one) === plain(other);
};

export interface Range {
  from: number;
  to: number;
}

/** The server's spans count UTF-8 bytes. */
export function rangeOf(sql: string, span: { start: number; end: number }): Range {
  const bytes = new TextEncoder().encode(sql);
  const place = (end: number) => new TextDecoder().decode(bytes.subarray(0, end)).length;
  return { from: place(span.start), to: place(span.end) };
}

const MOST_COMPARISONS = 4_000_000;

/** What each query has outside their longest common run of tokens. */
export function differences(before: string, after: string): [Range[], Range[]] {
  const [left, right] = [words(before), words(after)];
  const width = right.length + 1;
  if (left.length * width > MOST_COMPARISONS) return [[], []];
  const lengths = new Uint16Array((left.length + 1) * width);
  const common = (i: number, j: number) => lengths[i * width + j] ?? 0;
  const same = (i: number, j: number) => left[i]?.text === right[j]?.text;
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      lengths[i * width + j] = same(i, j)
        ? common(i + 1, j + 1) + 1
        : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }
  const kept = new Set<Token | undefined>();
  for (let i = 0, j = 0; i < left.length && j < right.length;) {
    if (same(i, j)) kept.add(left[i++]).add(right[j++]);
    else if (common(i + 1, j) > common(i, j + 1)) i++;
    else j++;
  }
  const runs = (tokens: Token[]) => {
    const ranges: Range[] = [];
    tokens.forEach((token, place) => {
      if (kept.has(token)) return;
      const [last, to] = [ranges.at(-1), token.start + token.text.length];
      if (last && !kept.has(tokens[place - 1])) last.to = to;
      else ranges.push({ from: token.start, to });
    });
    return ranges;
  };
  return [runs(left), runs(right)];
}
