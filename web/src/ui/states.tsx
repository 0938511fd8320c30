import type { UseQueryResult } from "@tanstack/react-query";
import {
  CircleAlert,
  CircleCheck,
  Info,
  LoaderCircle,
  TriangleAlert,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../lib/words";

export type Tone = "neutral" | "good" | "warn" | "bad";

export function Spinner() {
  return <LoaderCircle className="spinner" aria-hidden />;
}

export function Skeleton({ lines = 3 }: { lines?: number }) {
  return (
    <div className="skeleton" role="status" aria-label="Loading">
      {Array.from({ length: lines }, (_, line) => (
        <div key={line} />
      ))}
    </div>
  );
}

/** With no total, it only shows that work goes on. */
export function Progress({
  label,
  done,
  total,
}: {
  label: string;
  done?: number | null;
  total?: number | null;
}) {
  const percent = total ? Math.min(100, Math.round(((done ?? 0) / total) * 100)) : undefined;
  return (
    <div className="progress" role="progressbar" aria-label={label} aria-valuenow={percent}>
      <div style={percent === undefined ? undefined : { width: `${percent}%` }} />
    </div>
  );
}

export function Badge({
  tone = "neutral",
  icon: Icon,
  children,
}: {
  tone?: Tone | "accent";
  icon?: LucideIcon;
  children: ReactNode;
}) {
  return (
    <span className={`badge ${tone}`}>
      {Icon && <Icon aria-hidden />}
      {children}
    </span>
  );
}

export const TONE_ICONS = {
  neutral: Info,
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
};

interface MessageProps {
  title?: string;
  icon?: LucideIcon;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({
  tone = "neutral",
  icon: Icon = TONE_ICONS[tone],
  title,
  action,
  children,
}: MessageProps & { tone?: Tone }) {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon aria-hidden />
      <div className="grow">
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {action}
    </div>
  );
}

/** Nothing, while there is no error. */
export function ErrorNotice({ error }: { error: unknown }) {
  return error ? <Notice tone="bad">{messageOf(error)}</Notice> : null;
}

export function EmptyState({
  icon: Icon = Info,
  title,
  action,
  children,
}: MessageProps & { title: string }) {
  return (
    <div className="empty">
      <span className="empty-icon">
        <Icon aria-hidden />
      </span>
      <p className="empty-title">{title}</p>
      {children && <p className="empty-text">{children}</p>}
      {action && <div className="empty-action row">{action}</div>}
    </div>
  );
}

export function ErrorState({
  title = "This could not be loaded",
  error,
  onRetry,
}: {
  title?: string;
  error: unknown;
  onRetry?: () => void;
}) {
  const retry = onRetry && (
    <button type="button" className="button" onClick={onRetry}>
      Try again
    </button>
  );
  return (
    <EmptyState icon={CircleAlert} title={title} action={retry}>
      <span role="alert">{messageOf(error)}</span>
    </EmptyState>
  );
}

/** A query's data, or its loading or error state. Old data outlasts a failed refresh. */
export function Loaded<T>({
  query,
  lines,
  children,
}: {
  query: UseQueryResult<T>;
  lines?: number;
  children: (data: T) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  if (query.isError) return <ErrorState error={query.error} onRetry={() => void query.refetch()} />;
  return <Skeleton lines={lines} />;
}
