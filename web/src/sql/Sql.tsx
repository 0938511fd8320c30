import "./sql.css";
import { layOut, type Range } from "./tokens";

interface SqlProps {
  sql: string;
  marks?: Range[];
  markAs?: "removed" | "added" | "doubted";
}

export function Sql({ sql, marks = [], markAs }: SqlProps) {
  return (
    <pre className="code sql">
      {layOut(sql).map(({ text, kind, start }) => {
        const isMarked =
          !text.includes("\n") && marks.some((it) => it.from <= start && start < it.to);
        return (
          <span key={start} className={isMarked ? `sql-${kind} sql-${markAs}` : `sql-${kind}`}>
            {text}
          </span>
        );
      })}
    </pre>
  );
}
