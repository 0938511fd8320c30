import { SearchX, type LucideIcon } from "lucide-react";
import { useState, type ComponentProps, type ReactNode } from "react";
import { usePhone } from "../lib/media";
import { Button, EmptyState, Table, type TableColumn } from "../ui";

/** With no children, it says `empty`. */
export function Items({ empty, children }: { empty?: string; children: ReactNode[] }) {
  if (children.length === 0) return empty && <p className="items-empty">{empty}</p>;
  return <ul className="items card">{children}</ul>;
}

interface ItemProps {
  icon?: LucideIcon;
  title: ReactNode;
  badges?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Item({ icon: Icon, title, badges, actions, children }: ItemProps) {
  return (
    <li className="item">
      {Icon && (
        <span className="item-icon">
          <Icon aria-hidden />
        </span>
      )}
      <div className="item-body">
        <div className="item-title">
          <span>{title}</span>
          {badges}
        </div>
        {children}
      </div>
      {actions && <div className="item-actions row">{actions}</div>}
    </li>
  );
}

export function Chips({ values }: { values: string[] }) {
  return (
    <span className="chips">
      {values.map((value, place) => (
        <span key={place} className="chip truncate" title={value}>
          {value}
        </span>
      ))}
    </span>
  );
}

export function EmptyCard(props: ComponentProps<typeof EmptyState>) {
  return (
    <div className="card">
      <EmptyState {...props} />
    </div>
  );
}

export function NoMatch() {
  return (
    <EmptyCard icon={SearchX} title="Nothing matches">
      Check the spelling, or ask for less.
    </EmptyCard>
  );
}

/** `minor` columns are left out on a phone. */
export function Records<Row>({
  columns,
  ...table
}: Omit<ComponentProps<typeof Table<Row>>, "columns"> & {
  columns: (false | (TableColumn<Row> & { minor?: boolean }))[];
}) {
  const isPhone = usePhone();
  const shown = columns.flatMap((it) => (it && !(isPhone && it.minor) ? it : []));
  return (
    <div className="records">
      <Table {...table} columns={shown} />
    </div>
  );
}

/** The start of a long list, and the button that shows more of it. */
export function useMore<T>(all: readonly T[], step = 50) {
  const [count, setCount] = useState(step);
  const more = all.length > count && (
    <Button small variant="ghost" className="more" onClick={() => setCount(count + step)}>
      Show more ({(all.length - count).toLocaleString()} left)
    </Button>
  );
  return [all.slice(0, count), more] as const;
}

/** Whether each word of the search is in one of the texts. */
export function matches(search: string, texts: (string | null | undefined)[]): boolean {
  if (!search.trim()) return true;
  const text = texts.join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}
