import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { Timeline } from "./api.gen";
import { dollars, short, whole, words } from "./format";

const HEIGHT = 240;
const SERIES_COLOURS = 6;

type Colour = (name: string) => string;
type Plot = [Omit<uPlot.Options, "width" | "height">, uPlot.AlignedData];

/** A canvas has no styles of its own, so it is drawn again when its size, theme or `data` changes. */
function Chart({ label, data, plot }: { label: string; data: unknown; plot: (colour: Colour) => Plot }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = box.current;
    if (!element) return;
    let chart: uPlot | undefined;
    const draw = (): void => {
      const style = getComputedStyle(element);
      const [options, values] = plot((name) => style.getPropertyValue(`--${name}`));
      chart?.destroy();
      chart = new uPlot({ ...options, width: element.clientWidth, height: HEIGHT }, values, element);
    };
    const [size, theme] = [new ResizeObserver(draw), new MutationObserver(draw)];
    size.observe(element, { box: "border-box" });
    theme.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    return () => {
      size.disconnect();
      theme.disconnect();
      chart?.destroy();
    };
  }, [JSON.stringify(data)]);
  return (
    <div class="chart" role="img" aria-label={label}>
      <div ref={box} class="canvas" />
    </div>
  );
}

function axes(colour: Colour, x: uPlot.Axis, format: (value: number) => string): uPlot.Axis[] {
  const plain = { stroke: colour("muted"), font: "12px system-ui, sans-serif", ticks: { show: false } };
  return [
    { ...plain, grid: { show: false }, size: 30, ...x },
    { ...plain, grid: { stroke: colour("line"), width: 1 }, size: 58, values: (_, ticks) => ticks.map(format) },
  ];
}

const WHOLE_STEPS = [1, 2, 5, 7, 10, 14, 20, 50, 100, 200, 500, 1000];

interface StackProps {
  days: string[];
  series: [name: string, values: number[]][];
  format: (value: number) => string;
}

export function Stacks({ days, series, format }: StackProps): JSX.Element {
  const date = (at: number): string =>
    new Date(`${days[at]}T12:00`).toLocaleDateString("en", { month: "short", day: "numeric" });
  // Each bar is drawn from the ground, the tallest first.
  const layers = series
    .map(([name, values], at) => {
      const tops = days.map((_, day) => series.slice(0, at + 1).reduce((sum, [, own]) => sum + (own[day] ?? 0), 0));
      return { name, values, tops, shade: `series-${at % SERIES_COLOURS}` };
    })
    .reverse();
  const plot = (colour: Colour): Plot => [
    {
      scales: {
        x: { time: false, range: [-0.6, days.length - 0.4] },
        y: { range: (_, __, most) => [0, most * 1.05 || 1] },
      },
      axes: axes(
        colour,
        { incrs: WHOLE_STEPS, space: 64, values: (_, ticks) => ticks.map((at) => (days[at] ? date(at) : "")) },
        format,
      ),
      cursor: { y: false, points: { show: false }, drag: { x: false } },
      series: [
        { label: "Day", value: (_, at) => (at === null ? "–" : date(at)) },
        ...layers.map(
          ({ name, values, shade }): uPlot.Series => ({
            label: name,
            fill: colour(shade),
            width: 0,
            points: { show: false },
            paths: uPlot.paths.bars?.({ size: [0.72, 40] }),
            value: (_, __, ___, at) =>
              format(at === null ? values.reduce((sum, value) => sum + value, 0) : (values[at] ?? 0)),
          }),
        ),
      ],
    },
    [days.map((_, at) => at), ...layers.map((layer) => layer.tops)],
  ];
  return (
    <Chart label="Usage by day. The table below has the same figures by group." data={[days, series]} plot={plot} />
  );
}

export function ContextSize({ timeline }: { timeline: Timeline }): JSX.Element {
  const { steps, rebuilds } = timeline;
  const marks = new Map<number, string>(
    steps.flatMap((step, at) => (step.follows_compaction ? [[at, "Compaction"]] : [])),
  );
  for (const [at, rebuild] of rebuilds)
    if (at !== null) marks.set(at, `${words(rebuild.cause)} ${dollars(rebuild.extra_usd)}`);
  const drawMarks = (chart: uPlot, colour: Colour): void => {
    const { ctx, bbox } = chart;
    const scale = devicePixelRatio;
    ctx.save();
    Object.assign(ctx, {
      fillStyle: colour("warn"),
      font: `${12 * scale}px system-ui, sans-serif`,
      textBaseline: "top",
    });
    [...marks]
      .sort(([a], [b]) => a - b)
      .forEach(([at, text], order) => {
        const x = chart.valToPos(at + 1, "x", true);
        const isLeft = x + ctx.measureText(text).width + 8 * scale > bbox.left + bbox.width;
        ctx.textAlign = isLeft ? "right" : "left";
        ctx.fillRect(x, bbox.top, scale, bbox.height);
        ctx.fillText(text, x + (isLeft ? -5 : 5) * scale, bbox.top + (order % 3) * 15 * scale);
      });
    ctx.restore();
  };
  const plot = (colour: Colour): Plot => [
    {
      scales: { x: { time: false }, y: { range: (_, __, most) => [0, most * 1.3 || 1] } },
      axes: axes(colour, { incrs: WHOLE_STEPS }, short),
      cursor: { y: false },
      series: [
        { label: "Request" },
        {
          label: "Context tokens",
          stroke: colour("series-0"),
          fill: `${colour("series-0")}22`,
          width: 2,
          value: (_, size) => (size === null ? "–" : whole(size)),
        },
      ],
      hooks: { draw: [(chart) => drawMarks(chart, colour)] },
    },
    [steps.map((_, at) => at + 1), steps.map((step) => step.context)],
  ];
  return (
    <Chart
      label={`Context size over ${steps.length} requests, with ${marks.size} marked.`}
      data={timeline}
      plot={plot}
    />
  );
}
