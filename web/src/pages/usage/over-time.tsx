// The totals of a range, by day and by one other grouping.
import type { JSX } from "preact";
import type { Loaded } from "../../api";
import type { By, Group, Totals, Usage } from "../../api.gen";
import { MOST_SERIES, type Series, Stacks } from "../../charts";
import { cost, short, tokens, words } from "../../format";
import { Choice, Note, Panel, Show } from "../../parts";
import { current, go } from "../../place";
import { added, GroupTable, IMPORTING, NO_USAGE, TotalFigures } from "./totals";

const DAY_MS = 86_400_000;
const MOST_DAYS = 800;

/** What the bars stand for. */
interface Measure {
  size: (totals: Totals) => number;
  caption: (totals: Totals) => string;
  tick: (size: number) => string;
}
const COST: Measure = {
  size: (totals) => totals.cost_usd ?? 0,
  caption: cost,
  tick: (size) => `$${size.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 })}`,
};
const TOKENS: Measure = { size: tokens, caption: (totals) => short(tokens(totals)), tick: short };

function groupings(): By[] {
  return current().project ? ["model", "agent", "worktree"] : ["model", "agent", "project", "worktree"];
}

export function chosenGrouping(): By {
  return groupings().find((by) => by === current().split) ?? "model";
}

/** From the first day with any usage to the last, with those between on which there was none. */
function daysSpanned(used: string[]): string[] {
  const first = Date.parse(used[0] ?? "");
  const days = [];
  for (let time = Date.parse(used.at(-1) ?? ""); time >= first && days.length < MOST_DAYS; time -= DAY_MS) {
    days.push(new Date(time).toISOString().slice(0, 10));
  }
  return days.reverse();
}

function seriesOf(name: string, groups: Group[], days: string[], measure: Measure): Series {
  const sum = (parts: Totals[]): Totals | undefined => (parts.length > 0 ? parts.reduce(added) : undefined);
  const caption = (totals?: Totals): string => (totals ? measure.caption(totals) : "none");
  const daily = days.map((day) => sum(groups.flatMap((group) => group.parts?.[day] ?? [])));
  return {
    name,
    heights: daily.map((totals) => (totals ? measure.size(totals) : 0)),
    captions: daily.map(caption),
    total: caption(sum(groups)),
  };
}

/** The largest first. If there are more groups than colours, the smallest share the last one. */
function stacked(groups: Group[], days: string[], measure: Measure): Series[] {
  const ranked = groups.toSorted((a, b) => measure.size(b) - measure.size(a));
  const tail = ranked.length > MOST_SERIES ? ranked.splice(MOST_SERIES - 1) : [];
  const series = ranked.map((group) => seriesOf(group.name || "unknown", [group], days, measure));
  return tail.length > 0 ? [...series, seriesOf(`${tail.length} others`, tail, days, measure)] : series;
}

/** What has no price has no place in a chart of costs, where it would look free. */
function DailyChart({ usage, wantsCost }: { usage: Usage; wantsCost: boolean }): JSX.Element {
  const { rows, totals } = usage;
  const measure = wantsCost && totals.cost_usd !== null ? COST : TOKENS;
  const charted = measure === COST ? rows.filter((group) => group.cost_usd !== null) : rows;
  const used = [...new Set(rows.flatMap((group) => Object.keys(group.parts ?? {})))].sort();
  const days = daysSpanned(used);
  return (
    <>
      <Stacks days={days} series={stacked(charted, days, measure)} formatTick={measure.tick} />
      {wantsCost && measure === TOKENS && <Note text="None of this has a price, so the chart shows tokens." />}
      {measure === COST && totals.unpriced.length > 0 && (
        <Note text={`The chart leaves out what is unpriced: ${totals.unpriced.join(", ")}. Show tokens to see it.`} />
      )}
      {days[0] !== used[0] && (
        <Note text={`The chart holds the latest ${MOST_DAYS} days, and the table all of them.`} />
      )}
    </>
  );
}

function Report({ usage, wantsCost }: { usage: Usage; wantsCost: boolean }): JSX.Element {
  const notes = [`Cost is a list-price equivalent, at the prices of ${usage.prices_date}.`, ...usage.notes];
  return (
    <>
      {!usage.is_importing && <TotalFigures totals={usage.totals} />}
      {usage.rows.length > 0 && <DailyChart usage={usage} wantsCost={wantsCost} />}
      <GroupTable
        name="groups"
        heading={words(usage.by)}
        rows={usage.rows}
        empty={usage.is_importing ? IMPORTING : `${NO_USAGE} Widen the range, or start an agent.`}
      />
      {notes.map((text) => (
        <Note key={text} text={text} />
      ))}
    </>
  );
}

/** `usage` is by the chosen grouping, and then by day. */
export function OverTime({ usage }: { usage: Loaded<Usage> }): JSX.Element {
  const show = current().show === "tokens" ? "tokens" : "cost";
  const tools = (
    <>
      <Choice
        label="Show"
        value={show}
        options={[
          ["cost", "Cost"],
          ["tokens", "Tokens"],
        ]}
        onChange={(value) => go({ show: value })}
      />
      <Choice
        label="Group"
        value={chosenGrouping()}
        options={groupings().map((by) => [by, `By ${by}`])}
        onChange={(value) => go({ split: value })}
      />
    </>
  );
  return (
    <Panel title="Over time" basis="measured" tools={tools}>
      <Show of={usage}>{(value) => <Report usage={value} wantsCost={show === "cost"} />}</Show>
    </Panel>
  );
}
