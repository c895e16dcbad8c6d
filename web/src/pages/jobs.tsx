import type { JSX } from "preact";
import { act, useRead } from "../api";
import type { JobState } from "../api.gen";
import { counted, when, words } from "../format";
import { Button, type Column, Panel, Show, Table, useDoing } from "../parts";

function Outcome({ failures, outcome }: JobState): JSX.Element {
  return failures ? (
    <>
      <span class="state warn">{counted(failures, "failure")}</span>
      <small>{outcome}</small>
    </>
  ) : (
    <span>{outcome ?? "–"}</span>
  );
}

export function Jobs(): JSX.Element {
  const [jobs, doing] = [useRead("jobs", {}, ["events"]), useDoing()];
  const columns: Column<JobState>[] = [
    [
      "Job",
      (one) => (
        <>
          <span class="strong">{words(one.job)}</span>
          <small>every {counted(one.every_hours, "hour")}</small>
        </>
      ),
    ],
    ["Last run", (one) => when(one.last_at)],
    ["Next run", (one) => (!one.enabled ? "disabled" : one.next_at ? when(one.next_at) : "not planned yet")],
    ["Outcome", (one) => <Outcome {...one} />, "wide"],
    [
      "Action",
      ({ job }) => (
        <Button label="Run now" disabled={doing.isBusy} onClick={() => doing.run(act("jobs/run", { job }))} />
      ),
      "number",
    ],
  ];
  return (
    <Panel title="Scheduled jobs">
      {doing.outcome}
      <Show of={jobs}>{(rows) => <Table rows={rows} columns={columns} empty="" />}</Show>
    </Panel>
  );
}
