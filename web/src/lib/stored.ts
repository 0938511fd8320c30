import { useCallback, useSyncExternalStore } from "react";

/** `tab` outlives a reload and no more. It is for what a person typed, which is theirs alone. */
type Scope = "browser" | "tab";

/** Also serves where storage is forbidden or full. */
const values = new Map<string, string>();
const listeners = new Set<() => void>();

const storage = (scope: Scope) => (scope === "tab" ? sessionStorage : localStorage);

export function readStored(key: string, scope: Scope = "browser"): string {
  try {
    if (!values.has(key)) values.set(key, storage(scope).getItem(`querent.${key}`) ?? "");
  } catch {
    values.set(key, "");
  }
  return values.get(key) ?? "";
}

export function writeStored(key: string, value: string, scope: Scope = "browser") {
  values.set(key, value);
  try {
    if (value) storage(scope).setItem(`querent.${key}`, value);
    else storage(scope).removeItem(`querent.${key}`);
  } catch {
    // It lasts until the page is closed.
  }
  listeners.forEach((it) => it());
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Text that outlives a reload. It is empty until it is set. */
export function useStored(key: string, scope: Scope = "browser") {
  const value = useSyncExternalStore(subscribe, () => readStored(key, scope));
  return [
    value,
    useCallback((next: string) => writeStored(key, next, scope), [key, scope]),
  ] as const;
}
