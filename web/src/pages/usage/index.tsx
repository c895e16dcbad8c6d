// What the agents used: in the link's project, or without one, in all of them.
// The agents' logs are not watched, so every read of this page polls.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { act, useQuickPolling, useRead } from "../../api";
import type { Period, Totals } from "../../api.gen";
import { cost, ZONE } from "../../format";
import { Note, Prose, useDoing } from "../../parts";
import { current, near } from "../../place";
import { Advice } from "./advice";
import { chosenGrouping, OverTime } from "./over-time";
import { InRange } from "./range";
import { OneSession } from "./session";
import { Sessions } from "./sessions";
import "./usage.css";

function RepositoryScope({ period, totals }: { period: Period; totals?: Totals }): JSX.Element {
  const own = useRead("usage/worktree", period, ["usage"], true).value;
  const isShared = own && totals && own.requests < totals.requests;
  return (
    <p class="note quiet scope">
      <Prose text="These figures cover the whole repository, with all its worktrees, as `wolfctl usage` does. " />
      {isShared && <span class="strong">This worktree's own cost is {cost(own)}. </span>}
      <a href={near({ project: undefined, more: undefined })}>Usage of all projects</a>
    </p>
  );
}

function WholeScope(): JSX.Element | null {
  const granted = useRead("access", {}, []).value;
  if (!granted) return null;
  const text = granted.sees_all
    ? "These figures cover every folder in which an agent has run, enrolled or not, as `wolfctl usage --all` does."
    : "This link opens one project, so these figures leave out all others. `wolfctl dashboard` gives a link for all.";
  return <Note text={text} />;
}

function Figures({ period }: { period: Period }): JSX.Element {
  const usage = useRead("usage", { ...period, by: chosenGrouping(), then_by: "day" }, ["usage"], true);
  // An import that finds nothing writes nothing, so its end is no news.
  useQuickPolling("usage", usage.value?.is_importing ?? false);
  return (
    <>
      {period.all ? <WholeScope /> : <RepositoryScope period={period} totals={usage.value?.totals} />}
      <Advice period={period} />
      <OverTime usage={usage} />
      <Sessions period={period} isImporting={usage.value?.is_importing} />
    </>
  );
}

export function Usage(): JSX.Element {
  const { project, agent, session = "" } = current();
  const scope = { all: !project, zone: ZONE };
  const doing = useDoing();
  useEffect(() => void doing.run(act("usage/refresh", {})), []);
  return (
    <>
      {doing.outcome}
      {agent ? (
        <OneSession name={{ ...scope, agent, session }} />
      ) : (
        <InRange>{(days) => <Figures period={{ ...scope, ...days }} />}</InRange>
      )}
    </>
  );
}
