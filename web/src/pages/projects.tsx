import type { JSX } from "preact";
import { useRead } from "../api";
import type { Summary } from "../api.gen";
import { cost, counted, when } from "../format";
import { type Column, Note, Pager, Panel, pageOf, Show, Table } from "../parts";
import { link } from "../place";

export function Health({ problems }: { problems: string[] }): JSX.Element {
  return problems.length ? (
    <span class="state warn">{counted(problems.length, "problem")}</span>
  ) : (
    <span class="state good">Healthy</span>
  );
}

const COLUMNS: Column<Summary>[] = [
  [
    "Project",
    ({ key, name, root }) => (
      <>
        <a class="strong" href={link({ project: key, page: "overview" })}>
          {name}
        </a>
        <small>{root}</small>
      </>
    ),
    "wide",
  ],
  ["Health", ({ problems }) => <Health problems={problems} />],
  ["Agents", ({ agents }) => agents.join(", ") || "none yet"],
  ["Last activity", ({ last_at }) => when(last_at)],
  ["Cost, 7 days", ({ recent }) => (recent ? cost(recent) : "unknown"), "number"],
];

export function Projects(): JSX.Element {
  const projects = useRead("projects", { page: pageOf("more") }, ["events", "usage"]);
  return (
    <Panel title="All projects" basis="measured">
      <Show of={projects}>
        {({ items, has_more }) => (
          <>
            <Table rows={items} columns={COLUMNS} empty="No project is enrolled. Run `wolfctl init` in one." />
            <Pager name="more" hasMore={has_more} />
            <Note text="Cost is a list-price equivalent of measured tokens. A + leaves out a model that has no price." />
          </>
        )}
      </Show>
    </Panel>
  );
}
