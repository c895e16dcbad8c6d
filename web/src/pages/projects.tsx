import type { JSX } from "preact";
import { useRead } from "../api";
import type { Off, Summary } from "../api.gen";
import { cost, counted, when, ZONE } from "../format";
import { type Column, Note, PagedTable, Panel, pageOf, Show } from "../parts";
import { link } from "../place";

/** Why wolfd is off, and what ends that. */
export function offInWords(off: Off): string {
  if (off.scope === "shell") return "wolfd is off where `WOLF_OFF` is set.";
  if (off.scope === "run")
    return `wolfd was off for the latest run of ${off.agent}, by \`WOLF_OFF\` (${when(off.at)}).`;
  const [place, command] = off.scope === "all" ? ["all projects", "wolfctl on --all"] : ["this project", "wolfctl on"];
  const end = off.until && new Date(off.until).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return `wolfd is off for ${place}, until ${end ? `${end} or ` : ""}\`${command}\`.`;
}

export function Health({ health, problems, off }: Pick<Summary, "health" | "problems" | "off">): JSX.Element {
  if (off.length > 0) {
    const state = off.every(({ scope }) => scope === "run") ? "Off for a run" : "Off";
    const trouble = problems.length > 0 ? `, ${counted(problems.length, "problem")}` : "";
    return <span class="state warn">{state + trouble}</span>;
  }
  if (health === "problems") return <span class="state warn">{counted(problems.length, "problem")}</span>;
  if (health === "waiting") return <span class="state">Waiting for the first event</span>;
  return <span class="state good">Healthy</span>;
}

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
  },
  { heading: "Health", cell: ({ health, problems, off }) => <Health health={health} problems={problems} off={off} /> },
  { heading: "Agents", cell: ({ agents }) => agents.join(", ") || "none yet" },
  { heading: "Last activity", cell: ({ last_at }) => when(last_at) },
  { heading: "Cost, 7 days", cell: ({ recent }) => (recent ? cost(recent) : "unknown"), kind: "number" },
];

export function Projects(): JSX.Element {
  const projects = useRead("projects", { page: pageOf("more"), zone: ZONE }, ["events", "usage", "files"], true);
  return (
    <Panel title="All projects" basis="measured">
      <Show of={projects}>
        {(page) => (
          <>
            <PagedTable
              name="more"
              page={page}
              columns={COLUMNS}
              empty="No project is enrolled. Run `wolfctl init` in one."
            />
            <Note text="Cost is a list-price equivalent of measured tokens. A + leaves out a model that has no price, and a * includes an agent's own figure." />
          </>
        )}
      </Show>
    </Panel>
  );
}
