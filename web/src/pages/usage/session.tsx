// One session, from its first request to its last.
import type { JSX } from "preact";
import { useRead } from "../../api";
import type { Rebuild, SessionDetail, SessionName, Timeline } from "../../api.gen";
import { ContextSize } from "../../charts";
import { dollars, localTime, whole, words } from "../../format";
import { type Column, Figures, Note, Panel, Show, Table } from "../../parts";
import { near } from "../../place";
import { GroupTable, TotalFigures } from "./totals";

const UNKNOWN = "This session has made no request yet, or none in this project.";
const NO_STEPS = "The main conversation has no turn to chart. What was used came from subagents or side requests.";
const ON_REBUILDS =
  "A rebuild is a request that paid again for context which should have come from the cache. The chart labels the costliest that fit, and ticks the others.";

const REBUILDS: Column<[position: number | null, Rebuild]>[] = [
  { heading: "Cache rebuild", cell: ([, one]) => words(one.cause), sortKey: ([, one]) => one.cause },
  { heading: "Time", cell: ([, one]) => localTime(one.at), sortKey: ([, one]) => Date.parse(one.at), kind: "time" },
  {
    heading: "Request",
    cell: ([at]) => (at === null ? "earlier, or a subagent's" : whole(at + 1)),
    sortKey: ([at]) => at,
    kind: "number",
  },
  {
    heading: "Tokens paid again",
    cell: ([, one]) => whole(one.tokens),
    sortKey: ([, one]) => one.tokens,
    kind: "number",
  },
  {
    heading: "Extra cost",
    cell: ([, one]) => dollars(one.extra_usd),
    sortKey: ([, one]) => one.extra_usd,
    kind: "number",
  },
];

function Cost({ detail: { session, models, days, conversations, notes } }: { detail: SessionDetail }): JSX.Element {
  const facts: [label: string, value: string][] = [
    ["First request", localTime(session.first_at)],
    ["Last request", localTime(session.last_at)],
    ["Folder", session.root || "unknown"],
    ["Kept out (estimated)", `${whole(session.net_kept_out)} tokens`],
  ];
  const ownName = `${session.agent} ${session.id} `;
  const parts = conversations.map((one) => {
    const subagent = one.name.slice(ownName.length);
    return { ...one, name: subagent ? `Subagent ${subagent}` : "Main conversation" };
  });
  const hasSubagents = conversations.some(({ name }) => name.length > ownName.length);
  return (
    <>
      <TotalFigures totals={session.totals} />
      <div class="facts">
        <Figures items={facts} />
      </div>
      <GroupTable name="models" heading="Model" rows={models} />
      {days.length > 1 && <GroupTable name="days" heading="Day" rows={days} />}
      {hasSubagents && <GroupTable name="conversations" heading="Conversation" rows={parts} />}
      {["These figures are of the whole session, whatever the range.", ...notes].map((text) => (
        <Note key={text} text={text} />
      ))}
    </>
  );
}

function Requests({ timeline }: { timeline: Timeline }): JSX.Element {
  const { steps, rebuilds, is_cut } = timeline;
  return (
    <>
      {steps.length > 0 ? <ContextSize timeline={timeline} /> : <Note text={NO_STEPS} />}
      {is_cut && <Note text={`These are the latest ${whole(steps.length)} requests.`} />}
      {rebuilds.length > 0 && <Note text={ON_REBUILDS} />}
      <Table
        name="rebuilds"
        rows={rebuilds}
        columns={REBUILDS}
        sortedBy="-Extra cost"
        empty="The logs show no cache rebuild in this session."
      />
    </>
  );
}

export function OneSession({ name }: { name: SessionName }): JSX.Element {
  const detail = useRead("usage/session", name, ["usage", "events"], true);
  const timeline = useRead("usage/timeline", name, ["usage"], true);
  const back = <a href={near({ agent: undefined, session: undefined })}>All sessions</a>;
  return (
    <>
      <Panel title="Session" basis="measured" tools={back}>
        <p class="lead">
          {name.agent} <small>{name.session}</small>
        </p>
        <Show of={detail}>{(value) => (value ? <Cost detail={value} /> : <Note text={UNKNOWN} />)}</Show>
      </Panel>
      {detail.value && (
        <Panel title="Context size by request" basis="measured">
          <Show of={timeline}>{(value) => <Requests timeline={value} />}</Show>
        </Panel>
      )}
    </>
  );
}
