import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import "./charts.css";
import type { Timeline } from "./api.gen";
import { counted, dollars, localTime, short, whole, words } from "./format";

const HEIGHT = 240;
const FONT = "system-ui, sans-serif";
const FONT_SIZE = 12;
const DAY_STEPS = [1, 2, 7, 14, 28, 56, 112, 224, 448];
const REQUEST_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
/** As many as charts.css has colours. */
export const MOST_SERIES = 10;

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
  const plain = { stroke: colour("muted"), font: `${FONT_SIZE}px ${FONT}`, ticks: { show: false } };
  return [
    { ...plain, grid: { show: false }, size: 30, ...x },
    { ...plain, grid: { stroke: colour("line"), width: 1 }, size: 58, values: (_, ticks) => ticks.map(format) },
  ];
}

export interface Series {
  name: string;
  /** For each day. */
  heights: number[];
  /** What the legend says for the day under the pointer. */
  captions: string[];
  /** What it says otherwise. */
  total: string;
}

interface StackProps {
  days: string[];
  /** At most `MOST_SERIES`. */
  series: Series[];
  formatTick: (value: number) => string;
}

export function Stacks({ days, series, formatTick }: StackProps): JSX.Element {
  const date = (at: number): string =>
    new Date(`${days[at]}T12:00`).toLocaleDateString("en", { month: "short", day: "numeric" });
  // Each bar is drawn from the ground, the tallest first.
  const layers = series
    .map((own, at) => {
      const below = series.slice(0, at + 1);
      const tops = days.map((_, day) => below.reduce((sum, { heights }) => sum + (heights[day] ?? 0), 0));
      return { ...own, tops, shade: `series-${at}` };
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
        { incrs: DAY_STEPS, space: 64, values: (_, ticks) => ticks.map((at) => (days[at] ? date(at) : "")) },
        formatTick,
      ),
      cursor: { y: false, points: { show: false }, drag: { x: false } },
      series: [
        { label: "Day", value: (_, at) => days[at] ?? "all" },
        ...layers.map(
          ({ name, captions, total, shade }): uPlot.Series => ({
            label: name,
            fill: colour(shade),
            width: 0,
            points: { show: false },
            paths: uPlot.paths.bars?.({ size: [0.72, 40] }),
            value: (_, __, ___, at) => (at === null ? total : (captions[at] ?? "")),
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

/** The height of the strip above the plot that holds the marks' labels. */
const LABEL_STRIP = 22;
const LABEL_GAP = 10;

/** What happened at each request that has a mark, by its position. The costliest come first. */
function marksOf({ steps, rebuilds }: Timeline): Map<number, string> {
  const marks = new Map<number, string>();
  for (const [at, rebuild] of rebuilds.toSorted(([, a], [, b]) => (b.extra_usd ?? 0) - (a.extra_usd ?? 0))) {
    if (at !== null) marks.set(at, `${words(rebuild.cause)} ${dollars(rebuild.extra_usd)}`);
  }
  for (const [at, step] of steps.entries()) {
    if (step.follows_compaction && !marks.has(at)) marks.set(at, "Compaction");
  }
  return marks;
}

/** Each mark gets a tick. It gets a label and a whole line only if that label has room beside the earlier ones. */
function drawMarks(chart: uPlot, marks: Map<number, string>, colour: Colour): void {
  const { ctx, bbox } = chart;
  const scale = devicePixelRatio;
  const taken: { left: number; right: number }[] = [];
  ctx.save();
  Object.assign(ctx, {
    fillStyle: colour("warn"),
    font: `${FONT_SIZE * scale}px ${FONT}`,
    textAlign: "left",
    textBaseline: "bottom",
  });
  for (const [at, text] of marks) {
    const x = chart.valToPos(at + 1, "x", true);
    const { width } = ctx.measureText(text);
    const left = Math.max(0, Math.min(x - width / 2, ctx.canvas.width - width));
    const right = left + width + LABEL_GAP * scale;
    const hasRoom = taken.every((other) => right <= other.left || left >= other.right);
    ctx.fillRect(x, bbox.top, scale, hasRoom ? bbox.height : LABEL_GAP * scale);
    if (hasRoom) {
      taken.push({ left, right });
      ctx.fillText(text, left, bbox.top - 3 * scale);
    }
  }
  ctx.restore();
}

export function ContextSize({ timeline }: { timeline: Timeline }): JSX.Element {
  const { steps } = timeline;
  const marks = marksOf(timeline);
  const describe = (at: number): string => {
    const step = steps[at];
    return step ? [whole(step.context), marks.get(at)].filter(Boolean).join(" · ") : "–";
  };
  const plot = (colour: Colour): Plot => [
    {
      padding: [LABEL_STRIP, 16, 0, 0],
      scales: {
        x: { time: false, range: [0.5, steps.length + 0.5] },
        y: { range: (_, __, most) => [0, most * 1.15 || 1] },
      },
      axes: axes(colour, { incrs: REQUEST_STEPS }, short),
      cursor: { y: false, drag: { x: false } },
      series: [
        {
          label: "Request",
          value: (_, number) => {
            const step = steps[number - 1];
            return step ? `${whole(number)}, at ${localTime(step.at)}` : "–";
          },
        },
        {
          label: "Context tokens",
          stroke: colour("series-0"),
          fill: `${colour("series-0")}22`,
          width: 2,
          value: (_, __, ___, at) => (at === null ? "–" : describe(at)),
        },
      ],
      hooks: { draw: [(chart) => drawMarks(chart, marks, colour)] },
    },
    [steps.map((_, at) => at + 1), steps.map((step) => step.context)],
  ];
  return (
    <Chart
      label={`Context size over ${counted(steps.length, "request")}, with ${marks.size} marked.`}
      data={timeline}
      plot={plot}
    />
  );
}
