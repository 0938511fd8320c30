import { useMedia } from "../lib/media";
import { readStored, useStored, writeStored } from "../lib/stored";

/** Empty follows the system. */
export type Theme = "" | "light" | "dark";

export function applyTheme() {
  document.documentElement.dataset.theme = readStored("theme");
}

export function setTheme(theme: Theme) {
  document.documentElement.dataset.theme = theme;
  writeStored("theme", theme);
}

export const useTheme = () => useStored("theme")[0];

export function useIsDark(): boolean {
  const [theme, isSystemDark] = [useTheme(), useMedia("(prefers-color-scheme: dark)")];
  return theme ? theme === "dark" : isSystemDark;
}
