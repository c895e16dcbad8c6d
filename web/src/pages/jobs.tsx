import type { JSX } from "preact";
import { act, useRead } from "../api";
import type { Hold, Job as JobName, JobState } from "../api.gen";
import { counted, when, words } from "../format";
import { Button, Note, Panel, Show, Switch, useDoing } from "../parts";
import { LiftSetting } from "./health";

const PURPOSES: Record<JobName, string> = {
  "anatomy-rescan": "Checks the whole code index against the files.",
  "memory-consolidation": "Archives the old sessions of the session log.",
  "usage-refresh": "Reads what is new in the agents' logs.",
};

const HOLDS: Record<Hold, string> = {
  guest: "none, since this repository has no session log",
  setting: "none while all jobs are off",
  silenced: "none while this project is silenced",
  off: "none while wolfd is off",
};

function nextRun({ is_switched_on, held_by, next_at }: JobState): string {
  if (!is_switched_on) return "none while it is switched off";
  if (held_by) return HOLDS[held_by];
  if (!next_at) return "not planned yet";
  return Date.parse(next_at) < Date.now() ? "due now" : when(next_at);
}

function Job({ state }: { state: JobState }): JSX.Element {
  const { job, is_switched_on, every_hours, last_at, failures, outcome } = state;
  const doing = useDoing();
  return (
    <li>
      <div class="body">
        <span class="strong">{words(job)}</span>{" "}
        {failures > 0 && <span class="state warn">{counted(failures, "failure")}</span>}
        <small>{PURPOSES[job]}</small>
        <small>
          Last run: {when(last_at)} · Next run: {nextRun(state)}
        </small>
      </div>
      <div class="actions">
        <Switch
          label={`Every ${counted(every_hours, "hour")}`}
          isOn={is_switched_on}
          disabled={doing.isBusy}
          onChange={(isOn) => doing.run(act("jobs/switch", { job, is_on: isOn }))}
        />
        <Button label="Run now" disabled={doing.isBusy} onClick={() => doing.run(act("jobs/run", { job }))} />
      </div>
      <Note text={outcome ?? undefined} kind={failures ? "problem" : "quiet"} />
      {doing.outcome}
    </li>
  );
}

export function Jobs(): JSX.Element {
  // A pause ends, and a job falls due, with no change to any file.
  const jobs = useRead("jobs", {}, ["events", "files"], true);
  const problem = useRead("jobs/problem", {}, ["files"]).value;
  return (
    <Panel title="Scheduled jobs">
      <Note text={problem ?? undefined} kind="problem" />
      <Show of={jobs}>
        {(states) => (
          <>
            {states.some(({ held_by }) => held_by === "setting") && (
              <LiftSetting
                setting="jobs"
                text="The setting `cron.enabled: false` holds all jobs back."
                label="Let jobs run for me"
              />
            )}
            <ul class="rows">
              {states.map((state) => (
                <Job key={state.job} state={state} />
              ))}
            </ul>
          </>
        )}
      </Show>
    </Panel>
  );
}
