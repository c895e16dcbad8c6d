// What was done with each recent event, as `wolfctl explain` has it.
import type { JSX } from "preact";
import { useRead } from "../../api";
import type { Decision } from "../../api.gen";
import { when } from "../../format";
import { type Column, PagedTable, Panel, Prose, Show, windowOf } from "../../parts";

const DECISIONS: Column<Decision>[] = [
  { heading: "When", cell: (row) => when(row.at), kind: "time", sortName: "at" },
  { heading: "Event", cell: (row) => row.event, sortName: "event" },
  { heading: "Subject", cell: (row) => <span class="mono">{row.subject}</span>, kind: "wide", sortName: "subject" },
  { heading: "Outcome", cell: (row) => row.outcome, sortName: "outcome" },
  {
    heading: "Reason",
    cell: (row) => (
      <p class="reason">
        <Prose text={row.reason} />
      </p>
    ),
    kind: "wide",
  },
];

export function Decisions(): JSX.Element {
  const decisions = useRead("governor/decisions", windowOf("decisions"), ["events"]);
  return (
    <Panel title="Decisions">
      <Show of={decisions}>
        {(page) => (
          <PagedTable
            name="decisions"
            page={page}
            columns={DECISIONS}
            empty="No decision is on record for this project."
          />
        )}
      </Show>
    </Panel>
  );
}
