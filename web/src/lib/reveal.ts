/** A `ref` for what a person has just opened, which may lie below the fold. */
export function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}
