import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { act, useRead } from "../api";
import type { By, Group, Period, Rebuild, Usage as Report, Session, Totals } from "../api.gen";
import { ContextSize, Stacks } from "../charts";
import { cost, day, dollars, short, tokens, when, whole, words, ZONE } from "../format";
import { Choice, type Column, Figures, Note, PagedTable, Panel, pageOf, Show, Table, useDoing } from "../parts";
import { current, go, near } from "../place";

const DAY_MS = 86_400_000;
const MOST_DAYS = 800;
const NO_USAGE = "The agents' logs hold no usage for these days. Widen the range, or start an agent in this project.";
const IMPORTING = "The agents' logs are still being read.";
const COUNTS: [string, (totals: Totals) => string][] = [
  ["Requests", (totals) => whole(totals.requests)],
  ["Input", (totals) => whole(totals.input)],
  ["Cache read", (totals) => whole(totals.cache_read)],
  ["Cache write", (totals) => whole(totals.cache_write)],
  ["Output", (totals) => whole(totals.output)],
  ["Cost", cost],
];
const SESSIONS: Column<Session>[] = [
  {
    heading: "Session",
    cell: ({ agent, id }) => (
      <a href={near({ agent, session: id })}>
        {agent} {id.slice(0, 13)}
      </a>
    ),
  },
  { heading: "Last request", cell: (one) => when(one.last_at) },
  { heading: "Requests", cell: (one) => whole(one.totals.requests), kind: "number" },
  { heading: "Tokens", cell: (one) => whole(tokens(one.totals)), kind: "number" },
  { heading: "Cost", cell: (one) => cost(one.totals), kind: "number" },
  { heading: "Kept out (estimated)", cell: (one) => whole(one.net_kept_out), kind: "number" },
];
const REBUILDS: Column<[number | null, Rebuild]>[] = [
  { heading: "Cache rebuild", cell: ([, rebuild]) => words(rebuild.cause) },
  { heading: "Request", cell: ([at]) => (at === null ? "earlier, or a subagent's" : at + 1), kind: "number" },
  { heading: "Tokens paid again", cell: ([, rebuild]) => whole(rebuild.tokens), kind: "number" },
  { heading: "Extra cost", cell: ([, rebuild]) => dollars(rebuild.extra_usd), kind: "number" },
];

function sumOf(a: number | null, b: number | null): number | null {
  return a === null && b === null ? null : (a ?? 0) + (b ?? 0);
}

function added(a: Totals, b: Totals): Totals {
  return {
    requests: a.requests + b.requests,
    input: a.input + b.input,
    cache_read: a.cache_read + b.cache_read,
    cache_write: a.cache_write + b.cache_write,
    cache_write_1h: a.cache_write_1h + b.cache_write_1h,
    output: a.output + b.output,
    cost_usd: sumOf(a.cost_usd, b.cost_usd),
    unpriced: [...new Set([...a.unpriced, ...b.unpriced])],
    agent_cost_usd: sumOf(a.agent_cost_usd, b.agent_cost_usd),
    agent_priced: [...new Set([...a.agent_priced, ...b.agent_priced])],
  };
}

/** Each group's sums over all the days, the largest first. */
function groups(rows: Group[]): [string, Totals][] {
  const sums = new Map<string, Totals>();
  for (const [name, part] of rows.flatMap((row) => Object.entries(row.parts))) {
    const sum = sums.get(name);
    sums.set(name, sum ? added(sum, part) : part);
  }
  return [...sums].sort(([, a], [, b]) => tokens(b) - tokens(a));
}

/** From the first row's day to the last's, with those between on which nothing was used. */
function daysSpanned(rows: Group[]): string[] {
  const first = Date.parse(rows[0]?.name ?? "");
  const last = Date.parse(rows.at(-1)?.name ?? "");
  const days = [];
  for (let time = last; time >= first && days.length < MOST_DAYS; time -= DAY_MS) {
    days.push(new Date(time).toISOString().slice(0, 10));
  }
  return days.reverse();
}

function OverTime({ report, split, isCost }: { report: Report; split: string; isCost: boolean }): JSX.Element {
  const byDay = new Map(report.rows.map((row) => [row.name, row.parts]));
  const days = daysSpanned(report.rows);
  const size = (part?: Totals): number => {
    if (!part) return 0;
    return isCost ? (part.cost_usd ?? 0) : tokens(part);
  };
  const sums = groups(report.rows);
  const series = sums.map(([name]): [string, number[]] => [name, days.map((one) => size(byDay.get(one)?.[name]))]);
  const columns = COUNTS.map(
    ([label, show]): Column<[string, Totals]> => ({
      heading: label,
      cell: ([, totals]) => show(totals),
      kind: "number",
    }),
  );
  return (
    <>
      {!report.is_importing && <Figures items={COUNTS.map(([label, show]) => [label, show(report.totals)])} />}
      {days.length > 0 && <Stacks days={days} series={series} format={isCost ? dollars : short} />}
      <Table
        name="groups"
        rows={sums}
        columns={[{ heading: words(split), cell: ([name]) => name }, ...columns]}
        empty={report.is_importing ? IMPORTING : NO_USAGE}
      />
      {[`Cost is a list-price equivalent, at the prices of ${report.prices_date}.`, ...report.notes].map((text) => (
        <Note key={text} text={text} />
      ))}
    </>
  );
}

function OneSession({ agent, session }: { agent: string; session: string }): JSX.Element {
  const timeline = useRead("usage/timeline", { agent, session }, ["usage"]);
  return (
    <Panel
      title="Context size by request"
      basis="measured"
      tools={<a href={near({ agent: "", session: "" })}>All sessions</a>}
    >
      <p class="lead">
        {agent} <small>{session}</small>
      </p>
      <Show of={timeline}>
        {(value) =>
          value.steps.length === 0 ? (
            <Note text="This session has made no request yet." />
          ) : (
            <>
              <ContextSize timeline={value} />
              {value.is_cut && <Note text={`These are the latest ${whole(value.steps.length)} requests.`} />}
              <Table
                name="rebuilds"
                rows={value.rebuilds}
                columns={REBUILDS}
                empty="The cache was never rebuilt in this session."
              />
            </>
          )
        }
      </Show>
    </Panel>
  );
}

function AllSessions(): JSX.Element {
  const {
    since = day(new Date(Date.now() - 29 * DAY_MS)),
    until = day(new Date()),
    split = "model",
    show = "cost",
  } = current();
  const period: Period = { since, until, zone: ZONE };
  const report = useRead("usage", { ...period, then_by: split as By }, ["usage"]);
  const sessions = useRead("usage/sessions", { ...period, page: pageOf("more") }, ["usage"]);
  const tools = (
    <>
      <input
        type="date"
        aria-label="First day"
        defaultValue={since}
        onChange={(event) => go({ since: event.currentTarget.value, more: "" })}
      />
      <input
        type="date"
        aria-label="Last day"
        defaultValue={until}
        onChange={(event) => go({ until: event.currentTarget.value, more: "" })}
      />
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
        value={split}
        options={[
          ["model", "By model"],
          ["agent", "By agent"],
        ]}
        onChange={(value) => go({ split: value })}
      />
    </>
  );
  return (
    <>
      <Panel title="Over time" basis="measured" tools={tools}>
        <Show of={report}>{(value) => <OverTime report={value} split={split} isCost={show === "cost"} />}</Show>
      </Panel>
      <Panel title="Sessions" basis="measured">
        <Show of={sessions}>
          {(page) => (
            <PagedTable
              name="more"
              page={page}
              columns={SESSIONS}
              empty={report.value?.is_importing ? IMPORTING : "No session ended in these days."}
            />
          )}
        </Show>
      </Panel>
    </>
  );
}

export function Usage(): JSX.Element {
  const { agent, session } = current();
  const doing = useDoing();
  useEffect(() => void doing.run(act("usage/refresh", {})), []);
  return (
    <>
      {doing.outcome}
      {agent && session ? <OneSession agent={agent} session={session} /> : <AllSessions />}
    </>
  );
}
