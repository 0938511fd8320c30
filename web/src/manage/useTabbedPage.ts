import { useEffect, useRef } from "react";
import { useLocation } from "wouter";
import { usePhone } from "../lib/media";

/** For a page whose tabs are addresses, and whose frame stays as they change. */
export function useTabbedPage() {
  const [[location], isPhone] = [useLocation(), usePhone()];

  const last = useRef(location);
  useEffect(() => {
    if (last.current === location) return;
    last.current = location;
    const main = document.querySelector("main");
    main?.scrollTo({ top: 0 });
    // The link that was followed may be gone.
    if (document.activeElement === document.body) main?.focus();
  }, [location]);

  // On a phone the row of tabs scrolls, and the current one may lie beyond its edge.
  useEffect(() => {
    const tab = document.querySelector('nav.tabs [aria-current="page"]');
    const row = tab?.parentElement;
    if (!tab || !row) return;
    const [inner, outer] = [tab.getBoundingClientRect(), row.getBoundingClientRect()];
    row.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }, [location, isPhone]);
}
