/** The theme's colours as a canvas needs them, with `light-dark()` resolved. */
export function readPalette() {
  const probe = document.body.appendChild(document.createElement("span"));
  const color = (token: string) => {
    probe.style.color = `var(--${token})`;
    return getComputedStyle(probe).color;
  };
  const palette = {
    text: color("text"),
    muted: color("muted"),
    line: color("line"),
    axis: color("line-strong"),
    surface: color("surface"),
    warn: color("warn"),
    series: [1, 2, 3, 4, 5, 6].map((it) => color(`series-${it}`)),
    font: getComputedStyle(probe).fontFamily,
  };
  probe.remove();
  return palette;
}

export type Palette = ReturnType<typeof readPalette>;

export const translucent = (rgb: string, alpha: number) =>
  rgb.replace("rgb(", "rgba(").replace(")", `, ${alpha})`);
