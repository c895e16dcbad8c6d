// What was kept out of context, as `wolfctl report` counts it.
import type { JSX } from "preact";
import { act, useRead } from "../../api";
import type { AgentReception, BackOff, Family, KeptOut } from "../../api.gen";
import { counted, localTime, whole, words } from "../../format";
import { Button, type Column, Figures, Note, Panel, Show, Table, useDoing } from "../../parts";

/** A family without results is one of wolfd's own notes. */
function isNotes(row: Family): boolean {
  return row.results === 0 && row.unconfirmed === 0;
}

function figureColumn(heading: string, figure: (row: Family) => number | null): Column<Family> {
  const cell = (row: Family): string => {
    const value = figure(row);
    return value === null ? "–" : whole(value);
  };
  return { heading, cell, sortKey: figure, kind: "number" };
}

const FAMILIES: Column<Family>[] = [
  {
    heading: "Family",
    cell: (row) => words(row.family) + (isNotes(row) ? " notes" : ""),
    sortKey: (row) => row.family,
  },
  figureColumn("Results", (row) => (isNotes(row) ? null : row.results)),
  figureColumn("Shortened", (row) => (isNotes(row) ? null : row.condensed)),
  figureColumn("Would have seen", (row) => (isNotes(row) ? null : row.baseline)),
  figureColumn("Entered", (row) => (isNotes(row) ? null : row.entered)),
  figureColumn("Injected", (row) => row.injected),
  figureColumn("Fetched again", (row) => row.refetched),
  { heading: "Net", cell: (row) => <strong>{whole(row.net)}</strong>, sortKey: (row) => row.net, kind: "number" },
];

function describeBackOff({ family, stage, results, fetched_again, until }: BackOff): string {
  const done = stage === "fold" ? "folded" : "condensed";
  return (
    `${words(family)} has backed off: ${fetched_again} of its last ${results} ${done} results were fetched again, ` +
    `so none is ${done} here until ${localTime(until)} at the latest.`
  );
}

function BackOffs({ all, mayReview }: { all: BackOff[]; mayReview: boolean }): JSX.Element {
  const doing = useDoing();
  const resume = ({ family, stage }: BackOff): Promise<boolean> =>
    doing.run(act("governor/resume", { family, stage }), `${words(family)} is no longer backed off.`);
  return (
    <>
      <ul class="rows">
        {all.map((one) => (
          <li key={`${one.family} ${one.stage}`}>
            <p class="body">
              {describeBackOff(one)}
              {!mayReview && <small>A link from your own terminal can end that now.</small>}
            </p>
            {mayReview && <Button label="Try again now" disabled={doing.isBusy} onClick={() => resume(one)} />}
          </li>
        ))}
      </ul>
      {doing.outcome}
    </>
  );
}

function Families({ keptOut: { families, net }, empty }: { keptOut: KeptOut; empty: string }): JSX.Element {
  const sum = (figure: (row: Family) => number): number => families.reduce((total, row) => total + figure(row), 0);
  const unconfirmed = sum((row) => row.unconfirmed);
  return (
    <>
      <Figures
        items={[
          ["Net kept out", whole(net)],
          ["Taken out", whole(sum((row) => row.baseline - row.entered))],
          ["Injected", whole(sum((row) => row.injected))],
          ["Fetched again", whole(sum((row) => row.refetched))],
        ]}
      />
      <Table name="families" rows={families} columns={FAMILIES} empty={empty} />
      {families.some((row) => row.condensed > 0 && row.baseline === row.entered) && (
        <Note text="Where the agent would have shown only a preview, a summary took its place and nothing is counted as kept out." />
      )}
      {unconfirmed > 0 && (
        <Note text={`Not counted: ${counted(unconfirmed, "replacement")} that the agent did not confirm.`} />
      )}
      <Note text="Counted from characters, against what the agent would have shown the model. It is no promise about your bill." />
    </>
  );
}

interface Props {
  /** The agents that have sent an event from this project. Absent until that is known. */
  heard?: AgentReception[];
  mayReview: boolean;
}

export function KeptOutPanel({ heard, mayReview }: Props): JSX.Element {
  const keptOut = useRead("governor", {}, ["events"]);
  const empty =
    heard?.length === 0
      ? "No agent has sent an event from this project yet."
      : "Nothing has been counted yet. Short results are not counted, nor are those that come while wolfd or the governor is off.";
  const unreplaced = heard?.filter((one) => !one.replaces_output) ?? [];
  return (
    <Panel title="Tokens kept out of context" basis="estimated">
      <Show of={keptOut}>
        {(value) => (
          <>
            <Families keptOut={value} empty={empty} />
            <BackOffs all={value.backed_off} mayReview={mayReview} />
          </>
        )}
      </Show>
      {unreplaced.map(({ agent }) => (
        <Note
          key={agent}
          text={`The results of ${agent} cannot be replaced, so wolfd can only suggest shorter commands to it.`}
        />
      ))}
    </Panel>
  );
}
