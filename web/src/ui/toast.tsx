import { CircleAlert, CircleCheck, X } from "lucide-react";
import { useSyncExternalStore } from "react";
import { messageOf } from "../lib/words";
import { IconButton } from "./Button";

interface Toast {
  id: number;
  tone: "good" | "bad";
  text: string;
}

let toasts: Toast[] = [];
let shown = 0;
let listener: (() => void) | undefined;

function set(next: Toast[]) {
  toasts = next;
  listener?.();
}

const dismiss = (id: number) => set(toasts.filter((it) => it.id !== id));

function show(tone: Toast["tone"], text: string, milliseconds: number) {
  const id = ++shown;
  set([...toasts.filter((it) => it.text !== text).slice(-2), { id, tone, text }]);
  setTimeout(() => dismiss(id), milliseconds);
}

export const toast = (text: string) => show("good", text, 2500 + text.length * 50);
export const toastError = (error: unknown) => show("bad", messageOf(error), 12_000);

function subscribe(next: () => void) {
  listener = next;
  return () => (listener = undefined);
}

export function Toasts() {
  return (
    <div className="toasts" role="status">
      {useSyncExternalStore(subscribe, () => toasts).map(({ id, tone, text }) => (
        <div key={id} className={`toast card ${tone}`}>
          {tone === "good" ? <CircleCheck aria-hidden /> : <CircleAlert aria-hidden />}
          <span className="grow">{text}</span>
          <IconButton small icon={X} label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
