import type { JSX } from "preact";
import { useRead } from "../api";
import type { Family, KeptOut, Replacement } from "../api.gen";
import { when, whole, words } from "../format";
import { type Column, Figures, Note, PagedTable, Panel, pageOf, Show, Table, Verbatim } from "../parts";
import { current, near } from "../place";

/** A family without results is one of wolfd's own notes. */
function ofResults(row: Family, figure: number): string {
  return row.results > 0 ? whole(figure) : "–";
}

const FAMILIES: Column<Family>[] = [
  { heading: "Family", cell: (row) => words(row.family) + (row.results > 0 ? "" : " notes") },
  { heading: "Results", cell: (row) => ofResults(row, row.results), kind: "number" },
  { heading: "Shortened", cell: (row) => ofResults(row, row.condensed), kind: "number" },
  { heading: "Would have seen", cell: (row) => ofResults(row, row.baseline), kind: "number" },
  { heading: "Entered", cell: (row) => ofResults(row, row.entered), kind: "number" },
  { heading: "Injected", cell: (row) => whole(row.injected), kind: "number" },
  { heading: "Fetched again", cell: (row) => whole(row.refetched), kind: "number" },
  { heading: "Net", cell: (row) => <strong>{whole(row.net)}</strong>, kind: "number" },
];
const RESULTS: Column<Replacement>[] = [
  {
    heading: "Command",
    cell: ({ id, command }) => (
      <a class="mono" href={near({ result: String(id) })}>
        {command}
      </a>
    ),
    kind: "wide",
  },
  { heading: "Family", cell: (row) => words(row.family) },
  { heading: "When", cell: (row) => when(row.at) },
  { heading: "Tokens before", cell: (row) => whole(row.baseline), kind: "number" },
  { heading: "After", cell: (row) => whole(row.entered), kind: "number" },
];

function Families({ families, net }: KeptOut): JSX.Element {
  const sum = (figure: (row: Family) => number): string =>
    whole(families.reduce((total, row) => total + figure(row), 0));
  return (
    <>
      <Figures
        items={[
          ["Net kept out", whole(net)],
          ["Taken out", sum((row) => row.baseline - row.entered)],
          ["Injected", sum((row) => row.injected)],
          ["Fetched again", sum((row) => row.refetched)],
        ]}
      />
      <Table name="families" rows={families} columns={FAMILIES} empty="No agent has run a command here yet." />
      <Note text="Counted from characters, against what the agent would have shown the model. It is no promise about your bill." />
    </>
  );
}

function OneResult({ id }: { id: number }): JSX.Element {
  const comparison = useRead("governor/result", { id }, []);
  return (
    <Panel title="Condensed result" tools={<a href={near({ result: "" })}>All results</a>}>
      <Show of={comparison}>
        {({ condensed, original }) => (
          <div class="pair">
            <div>
              <h3>What the model was sent</h3>
              <Verbatim text={condensed} />
            </div>
            <div>
              <h3>Original</h3>
              {original === null ? (
                <Note text="The saved copy has made room for newer ones." />
              ) : (
                <Verbatim text={original} />
              )}
            </div>
          </div>
        )}
      </Show>
    </Panel>
  );
}

export function Governor(): JSX.Element {
  const keptOut = useRead("governor", {}, ["events"]);
  const results = useRead("governor/results", { page: pageOf("more") }, ["events"]);
  if (current().result) return <OneResult id={Number(current().result)} />;
  return (
    <>
      <Panel title="Tokens kept out of context" basis="estimated">
        <Show of={keptOut}>{(value) => <Families {...value} />}</Show>
      </Panel>
      <Panel title="Latest condensed results" basis="estimated">
        <Show of={results}>
          {(page) => (
            <PagedTable
              name="more"
              page={page}
              columns={RESULTS}
              empty="Nothing has been condensed yet. A search, diff or listing over 2,000 tokens will appear here."
            />
          )}
        </Show>
      </Panel>
    </>
  );
}
