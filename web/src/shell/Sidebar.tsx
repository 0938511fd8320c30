import { Database, LogOut, Monitor, Moon, Plus, Settings, SquarePen, Sun } from "lucide-react";
import { Link, useLocation } from "wouter";
import { signOut, useSession } from "../api/session";
import { IconButton, Menu, toastError } from "../ui";
import { History } from "./History";
import { Logo } from "./Logo";
import { setTheme, useIsDark, useTheme } from "./theme";

const PLACES = [
  { href: "/", label: "New question", icon: SquarePen },
  { href: "/data", label: "Data", icon: Database },
  { href: "/connect", label: "Add data", icon: Plus },
  { href: "/admin", label: "Settings", icon: Settings },
];

const THEMES = [
  { theme: "", label: "System", icon: Monitor },
  { theme: "light", label: "Light", icon: Sun },
  { theme: "dark", label: "Dark", icon: Moon },
] as const;

export function Brand() {
  return (
    <span className="brand">
      <Logo size={22} />
      Querent
    </span>
  );
}

export function Sidebar() {
  const [location] = useLocation();
  const { name, isOpen } = useSession();
  const [chosen, isDark] = [useTheme(), useIsDark()];
  const themes = THEMES.map(({ theme, ...item }) => ({
    ...item,
    checked: theme === chosen,
    onSelect: () => setTheme(theme),
  }));
  return (
    <nav className="sidebar" aria-label="Main">
      <Brand />
      <ul className="places">
        {PLACES.map(({ href, label, icon: Icon }) => (
          <li key={href}>
            <Link
              href={href}
              className="nav-link"
              aria-current={
                location === href || location.startsWith(`${href}/`) ? "page" : undefined
              }
            >
              <Icon aria-hidden />
              {label}
            </Link>
          </li>
        ))}
      </ul>
      <History />
      <div className="account row">
        {!isOpen && (
          <span className="avatar" aria-hidden>
            {[...name][0]?.toUpperCase()}
          </span>
        )}
        <span className={isOpen ? "grow truncate small muted" : "grow truncate"}>
          {isOpen ? "On this computer" : name}
        </span>
        <Menu label="Theme" icon={isDark ? Moon : Sun} items={themes} />
        {!isOpen && (
          <IconButton
            small
            icon={LogOut}
            label="Sign out"
            onClick={() => void signOut().catch(toastError)}
          />
        )}
      </div>
    </nav>
  );
}
