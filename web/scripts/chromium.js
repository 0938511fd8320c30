import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The system's Chromium, so that nothing is downloaded. */
export function chromiumPath() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const places = ["chromium", "chromium-browser"].flatMap((name) =>
    folders.map((it) => join(it, name)),
  );
  const path = process.env.CHROMIUM ?? places.find((it) => existsSync(it));
  if (!path) throw new Error("Chromium is not on PATH. Install it, or give its path as CHROMIUM.");
  return path;
}
