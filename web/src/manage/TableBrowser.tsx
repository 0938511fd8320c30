import { ArrowLeft, Eye, Table2 } from "lucide-react";
import { useDeferredValue, useEffect, useMemo, useRef, useState, type ReactNode } from "react";
import type { TableDetail } from "../api/sources";
import { useMedia } from "../lib/media";
import { counted } from "../lib/words";
import { SearchField } from "../ui";
import { moveFocus } from "../ui/keys";
import { matches, useMore } from "./lists";

interface TableBrowserProps {
  tables: TableDetail[];
  chosen: string | undefined;
  onChoose: (name: string | undefined) => void;
  /** Shown after a table's name in the list. */
  mark?: (table: TableDetail) => ReactNode;
  /** Something to do with all of them, shown above the list. */
  action?: ReactNode;
  children: (table: TableDetail) => ReactNode;
}

const NAMES = new Intl.Collator(undefined, { numeric: true });

/** A list of tables beside the chosen one. A narrow screen shows one or the other. */
export function TableBrowser({
  tables,
  chosen,
  onChoose,
  mark,
  action,
  children,
}: TableBrowserProps) {
  const isNarrow = useMedia("(max-width: 1000px)");
  const [search, setSearch] = useState("");
  const words = useDeferredValue(search);
  const sorted = useMemo(() => tables.toSorted((a, b) => NAMES.compare(a.name, b.name)), [tables]);
  const found = useMemo(() => searched(sorted, words), [sorted, words]);
  const [shown, more] = useMore(found, 150);
  const table = tables.find((it) => it.name === chosen) ?? (isNarrow ? undefined : sorted[0]);
  const tabStop = table && shown.includes(table) ? table : shown[0];

  const [list, detail] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const last = useRef(chosen);
  useEffect(() => {
    if (last.current === chosen) return;
    last.current = chosen;
    // The control that was pressed is gone, unless it is in a list that stays.
    if (!list.current?.contains(document.activeElement) || isNarrow)
      (detail.current ?? list.current)?.focus({ preventScroll: true });
    if ((detail.current?.getBoundingClientRect().top ?? 0) < 0) detail.current?.scrollIntoView();
  }, [chosen, isNarrow, list, detail]);

  return (
    <div className="browser">
      <div ref={list} className="browser-list" tabIndex={-1} hidden={isNarrow && Boolean(table)}>
        <SearchField
          label="Find a table or column"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <div className="browser-count row">
          <p className="grow muted" role="status">
            {words.trim() && `${found.length.toLocaleString()} of `}
            {counted(tables.length, "table")}
          </p>
          {!words.trim() && action}
        </div>
        <div
          className="browser-names"
          role="group"
          aria-label="Tables"
          onKeyDown={(event) => moveFocus(event, "ArrowUp", "ArrowDown")}
        >
          {shown.map((it) => (
            <button
              key={it.name}
              type="button"
              className="browser-name"
              title={it.name}
              aria-current={it === table || undefined}
              tabIndex={it === tabStop ? 0 : -1}
              onClick={() => onChoose(it.name)}
            >
              {it.is_view ? <Eye aria-hidden /> : <Table2 aria-hidden />}
              <span className="grow truncate">{it.name}</span>
              {mark?.(it)}
            </button>
          ))}
          {more}
        </div>
      </div>
      {table && (
        <div ref={detail} className="browser-detail stack" tabIndex={-1}>
          {isNarrow && (
            <button type="button" className="back-link" onClick={() => onChoose(undefined)}>
              <ArrowLeft aria-hidden />
              All tables
            </button>
          )}
          {children(table)}
        </div>
      )}
    </div>
  );
}

/** Those whose own name matches come first. */
function searched(tables: TableDetail[], words: string): TableDetail[] {
  const isNamed = (table: TableDetail) => matches(words, [table.name]);
  const texts = (table: TableDetail) =>
    [table, ...table.columns].flatMap((it) => [it.name, it.description, ...it.synonyms]);
  return [
    ...tables.filter(isNamed),
    ...tables.filter((it) => !isNamed(it) && matches(words, texts(it))),
  ];
}
