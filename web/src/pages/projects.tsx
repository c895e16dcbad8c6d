import type { JSX } from "preact";
import { useRead } from "../api";
import type { Summary } from "../api.gen";
import { cost, counted, when, ZONE } from "../format";
import { type Column, Note, Pager, Panel, pageOf, Show, Table } from "../parts";
import { link } from "../place";

export function Health({ health, problems }: Pick<Summary, "health" | "problems">): JSX.Element {
  if (health === "problems") return <span class="state warn">{counted(problems.length, "problem")}</span>;
  if (health === "waiting") return <span class="state">Waiting for the first event</span>;
  return <span class="state good">Healthy</span>;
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
  ["Health", ({ health, problems }) => <Health health={health} problems={problems} />],
  ["Agents", ({ agents }) => agents.join(", ") || "none yet"],
  ["Last activity", ({ last_at }) => when(last_at)],
  ["Cost, 7 days", ({ recent }) => (recent ? cost(recent) : "unknown"), "number"],
];

export function Projects(): JSX.Element {
  const projects = useRead("projects", { page: pageOf("more"), zone: ZONE }, ["events", "usage"]);
  return (
    <Panel title="All projects" basis="measured">
      <Show of={projects}>
        {({ items, has_more }) => (
          <>
            <Table rows={items} columns={COLUMNS} empty="No project is enrolled. Run `wolfctl init` in one." />
            <Pager name="more" hasMore={has_more} />
            <Note text="Cost is a list-price equivalent of measured tokens. A + leaves out a model that has no price, and a * includes an agent's own figure." />
          </>
        )}
      </Show>
    </Panel>
  );
}
