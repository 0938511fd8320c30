import type { KeyboardEvent } from "react";

/** Moves the focus among a menu's or a tab list's buttons, and gives the one that got it. */
export function moveFocus(event: KeyboardEvent<HTMLElement>, back: string, forth: string) {
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  const at = buttons.findIndex((it) => it === document.activeElement);
  const place = { [back]: at - 1, [forth]: (at + 1) % buttons.length, Home: 0, End: -1 }[event.key];
  if (place === undefined) return undefined;
  event.preventDefault();
  const button = buttons.at(place);
  button?.focus();
  return button;
}
