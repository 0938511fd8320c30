import type { LucideIcon } from "lucide-react";
import { useId, type ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { moveFocus } from "./keys";

export interface Tab<Id> {
  id: Id;
  label: ReactNode;
  icon?: LucideIcon;
}

interface TabsProps<Id> {
  label: string;
  tabs: Tab<Id>[];
  value: Id;
  onChange: (id: Id) => void;
  /** Shown at the end of the tabs' row. */
  actions?: ReactNode;
  /** The chosen tab's content. */
  children: ReactNode;
}

export function Tabs<Id extends string>({
  label,
  tabs,
  value,
  onChange,
  actions,
  children,
}: TabsProps<Id>) {
  const prefix = useId();
  return (
    <>
      <div className="tab-bar row">
        <div
          className="tabs grow"
          role="tablist"
          aria-label={label}
          onKeyDown={(event) => moveFocus(event, "ArrowLeft", "ArrowRight")?.click()}
        >
          {tabs.map(({ id, label, icon: Icon }) => (
            <button
              key={id}
              id={prefix + id}
              type="button"
              role="tab"
              className="tab"
              aria-selected={id === value}
              aria-controls={prefix}
              tabIndex={id === value ? 0 : -1}
              onClick={() => onChange(id)}
            >
              {Icon && <Icon aria-hidden />}
              {label}
            </button>
          ))}
        </div>
        {actions}
      </div>
      <div id={prefix} role="tabpanel" aria-labelledby={prefix + value}>
        {children}
      </div>
    </>
  );
}

/** Tabs that are pages. One is current at its address, and below it. */
export function NavTabs({
  label,
  tabs,
}: {
  label: string;
  tabs: { href: string; label: ReactNode }[];
}) {
  const [location] = useLocation();
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ href, label }) => (
        <Link
          key={href}
          href={href}
          className="tab"
          aria-current={
            `${location}/`.startsWith(`${href}/`) || location === href ? "page" : undefined
          }
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
