import { useEffect } from "react";
import { useLocation } from "wouter";
import { usePhone } from "../lib/media";

/** On a phone the row of tabs scrolls, and the current one may lie beyond its edge. */
export function useCurrentTabInView() {
  const [[location], isPhone] = [useLocation(), usePhone()];
  useEffect(() => {
    const tab = document.querySelector('nav.tabs [aria-current="page"]');
    const row = tab?.parentElement;
    if (!tab || !row) return;
    const [inner, outer] = [tab.getBoundingClientRect(), row.getBoundingClientRect()];
    row.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }, [location, isPhone]);
}
