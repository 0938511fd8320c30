/** The server's messages start in lower case and have no full stop, as suits a terminal. */
export function sentence(message: string): string {
  const text = message.trim().replace(/`([^`]+)`/g, "“$1”");
  const startsWithName = /^\S*[._(]\w/.test(text);
  const start = startsWithName ? text : text.charAt(0).toUpperCase() + text.slice(1);
  return /[.?!:…。？！؟।]$|^$/.test(start) ? start : `${start}.`;
}

/** Drops the later sentences that advise a command-line flag, where the page offers its own way. */
export function withoutFlags(text: string): string {
  const sentences = text.split(/(?<=\. |。)/);
  return sentences
    .filter((it, place) => place === 0 || !/--[a-z]/.test(it))
    .join("")
    .trim();
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? sentence(error.message) : "Something went wrong. Try again.";
}

/** "1 row", "1,200 rows". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  const size = (bytes / 1000 ** power).toLocaleString(undefined, {
    maximumFractionDigits: power === 3 ? 1 : 0,
  });
  return `${size} ${["B", "kB", "MB", "GB"][power]}`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** One of the server's timestamps, in the reader's zone. */
export function formatMoment(timestamp: string): string {
  return new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
