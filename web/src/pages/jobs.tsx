import type { JSX } from "preact";
import { act, useRead } from "../api";
import type { JobState } from "../api.gen";
import { counted, when, words } from "../format";
import { Button, Note, Panel, Show, useDoing } from "../parts";

function Job({
  state: { job, enabled, every_hours, last_at, next_at, failures, outcome },
}: {
  state: JobState;
}): JSX.Element {
  const doing = useDoing();
  const next = !enabled ? "disabled" : next_at ? when(next_at) : "not planned yet";
  return (
    <li>
      <div class="body">
        <span class="strong">{words(job)}</span>{" "}
        {failures > 0 && <span class="state warn">{counted(failures, "failure")}</span>}
        <small>
          Every {counted(every_hours, "hour")} · Last run: {when(last_at)} · Next run: {next}
        </small>
      </div>
      <Button label="Run now" disabled={doing.isBusy} onClick={() => doing.run(act("jobs/run", { job }))} />
      <Note text={outcome ?? undefined} kind={failures ? "problem" : "quiet"} />
      {doing.outcome}
    </li>
  );
}

export function Jobs(): JSX.Element {
  const jobs = useRead("jobs", {}, ["events"]);
  return (
    <Panel title="Scheduled jobs">
      <Show of={jobs}>
        {(states) => (
          <ul class="rows">
            {states.map((state) => (
              <Job key={state.job} state={state} />
            ))}
          </ul>
        )}
      </Show>
    </Panel>
  );
}
