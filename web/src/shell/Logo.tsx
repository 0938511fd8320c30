export function Logo({ size }: { size: number }) {
  return (
    <svg viewBox="0 0 32 32" width={size} height={size} aria-hidden>
      <rect width="32" height="32" rx="8" fill="var(--accent-fill)" />
      <g fill="none" stroke="var(--on-accent)" strokeWidth="2.8" strokeLinecap="round">
        <circle cx="15.5" cy="15.5" r="7" />
        <path d="m17.5 17.5 6.5 6.5" />
      </g>
    </svg>
  );
}
