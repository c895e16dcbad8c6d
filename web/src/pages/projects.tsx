import type { JSX } from "preact";
import { useRead } from "../api";
import type { Summary } from "../api.gen";
import { cost, when, ZONE } from "../format";
import { type Column, Note, PagedTable, Panel, Show, windowOf } from "../parts";
import { link } from "../place";
import { Health, ON_FOR_ALL, OnSwitch, offInWords } from "./health";

const COSTLIEST_FIRST = "-cost";

const COLUMNS: Column<Summary>[] = [
  {
    heading: "Project",
    cell: ({ key, name, root }) => (
      <>
        <a class="strong" href={link({ project: key, page: "overview" })}>
          {name}
        </a>
        <small>{root}</small>
      </>
    ),
    kind: "wide",
    sortName: "name",
  },
  { heading: "Health", cell: (one) => <Health {...one} />, sortName: "problems" },
  { heading: "Agents", cell: ({ agents }) => agents.join(", ") || "none yet" },
  { heading: "Last activity", cell: ({ last_at }) => when(last_at), kind: "time", sortName: "last" },
  {
    heading: "Cost, 7 days",
    cell: ({ recent, recent_unlisted }) => (
      <>
        {recent ? cost(recent) : "unknown"}
        {recent_unlisted && <small>and {cost(recent_unlisted)} in unlisted worktrees</small>}
      </>
    ),
    kind: "number",
    sortName: "cost",
  },
];

export function Projects({ seesAll }: { seesAll: boolean }): JSX.Element {
  const projects = useRead(
    "projects",
    { ...windowOf("more", COSTLIEST_FIRST), zone: ZONE },
    ["events", "usage", "files"],
    true,
  );
  const pauses = useRead("switch", {}, ["files"], true).value;
  return (
    <Panel
      title="All projects"
      basis="measured"
      tools={seesAll && pauses && <OnSwitch scope="all" isOn={pauses.length === 0} />}
    >
      {pauses?.map(offInWords).map((text) => (
        <Note key={text} text={text} />
      ))}
      {seesAll && pauses && pauses.length > 0 && <Note text={ON_FOR_ALL} />}
      <Show of={projects}>
        {(page) => (
          <>
            <PagedTable
              name="more"
              page={page}
              sortedBy={COSTLIEST_FIRST}
              columns={COLUMNS}
              empty="No project is enrolled. Run `wolfctl init` in one."
            />
            <Note text="Agents and activity are those of the whole repository. Each worktree shows its own cost, as a list-price equivalent of measured tokens. A + leaves out a model that has no price, and a * includes an agent's own figure." />
          </>
        )}
      </Show>
    </Panel>
  );
}
