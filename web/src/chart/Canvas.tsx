import { useEffect, useRef } from "react";
import { useIsDark } from "../shell/theme";
import type { ChartSpec } from "./choice";
import { draw } from "./draw";
import { captionOf, type Plot } from "./plot";

export default function Canvas({ spec, plot }: { spec: ChartSpec; plot: Plot }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const isDark = useIsDark();
  useEffect(() => {
    if (!canvas.current) return;
    const chart = draw(canvas.current, spec, plot);
    return () => chart.destroy();
  }, [spec, plot, isDark]);
  return (
    <canvas
      ref={canvas}
      role="img"
      aria-label={`${captionOf(spec)}, as a ${spec.kind} chart. The table has its figures.`}
    />
  );
}
