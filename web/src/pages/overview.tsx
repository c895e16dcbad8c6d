import type { JSX } from "preact";
import { useRead } from "../api";
import type { Activity, HookHealth, Operation, Status } from "../api.gen";
import { counted, when, whole } from "../format";
import { type Column, Figures, Note, Panel, Prose, Show, Table } from "../parts";
import { Health, offInWords } from "./projects";

const WORK: Record<Operation, string> = {
  "context-restored": "Contexts restored",
  "fix-retrieved": "Fixes recalled",
  "rule-verified": "Reviewed rules applied",
  "memory-archived": "Sessions archived",
  "map-preserved": "Maps kept",
  "checkpoint-saved": "Checkpoints saved",
  "output-condensed": "Outputs condensed",
  "read-denied": "Files reused",
  "runtime-ready": "Updates ready",
  "runtime-available": "Updates found",
  "context-grown": "Compactions suggested",
  "daily-budget-reached": "Daily budget notices",
  "weekly-budget-reached": "Weekly budget notices",
};

const HOOKS: Column<HookHealth>[] = [
  { heading: "Agent", cell: (hook) => hook.agent },
  { heading: "Event", cell: (hook) => hook.event },
  { heading: "Last", cell: (hook) => when(hook.last_at) },
  { heading: "Count", cell: (hook) => whole(hook.count), kind: "number" },
  { heading: "Mean ms", cell: (hook) => hook.mean_latency_ms?.toFixed(1) ?? "–", kind: "number" },
  { heading: "Errors", cell: (hook) => whole(hook.errors), kind: "number" },
  { heading: "Missed", cell: (hook) => whole(hook.missed_deadlines), kind: "number" },
];

function ActivityCard({ counts, history, mode, version, update }: Activity): JSX.Element {
  const last = history[0];
  const news = update ? `${update.release} ${update.stage}` : "none installed";
  return (
    <>
      {last ? (
        <p class="lead">
          {last.text} <small>{when(last.at)}</small>
        </p>
      ) : (
        <Note text="Nothing has been recorded yet. Start your agent in this project." />
      )}
      <Figures items={Object.entries(counts).map(([name, count]) => [WORK[name as Operation], whole(count)])} />
      <Note
        text={`Counts of work done, not of tokens saved. Version ${version} · Update: ${news} · Visibility: ${mode}`}
      />
      {update && update.stage !== "ready" && <Note text={update.detail} kind="problem" />}
      {last && (
        <details>
          <summary>History ({history.length})</summary>
          <Table
            name="history"
            rows={history}
            empty=""
            columns={[
              { heading: "When", cell: (one) => when(one.at) },
              { heading: "Agent", cell: (one) => one.agent },
              { heading: "What", cell: (one) => one.text, kind: "wide" },
            ]}
          />
        </details>
      )}
    </>
  );
}

function Readiness({ status }: { status: Status }): JSX.Element {
  const { health, problems, off, waiting, notes, spill, index, events, visibility } = status;
  const facts = [
    counted(events, "event"),
    `${whole(spill.pending)} waiting`,
    `${counted(index?.files ?? 0, "file")} indexed`,
    `receipts ${visibility}`,
  ];
  return (
    <>
      <p class="lead">
        <Health health={health} problems={problems} off={off} />
      </p>
      {off.map(offInWords).map((text) => (
        <Note key={text} text={text} />
      ))}
      {off.length > 0 && status.enabled && <Note text="Rules that were approved as blocks stay in force." />}
      {problems.map((text) => (
        <Note key={text} text={text} kind="problem" />
      ))}
      {!status.enabled && (
        <Note text="wolfd is silenced by `enabled: false`. `wolfctl config get enabled` says where." />
      )}
      {[facts.join(" · "), ...waiting, ...notes].map((text) => (
        <Note key={text} text={text} />
      ))}
    </>
  );
}

function NextStep({ lines }: { lines: string[] }): JSX.Element {
  if (lines.length === 0)
    return (
      <Note text="No next step is written down. Fill in the Next section of `.wolf/STATUS.md`, or ask your agent to." />
    );
  return (
    <ul class="steps">
      {lines.map((line) => (
        <li key={line}>
          <Prose text={line.replace(/^([-*+#]+|\d+\.) |\*\*/g, "")} />
        </li>
      ))}
    </ul>
  );
}

export function Overview(): JSX.Element {
  const activity = useRead("activity", {}, ["events", "files"], true);
  // A session that sends no event changes nothing that is watched, so this polls too.
  const status = useRead("status", {}, ["events", "files", "index"], true);
  const next = useRead("next-step", {}, ["files"]);
  return (
    <>
      <Panel title="Activity" basis="measured">
        <Show of={activity}>{(value) => <ActivityCard {...value} />}</Show>
      </Panel>
      <div class="pair">
        <Panel title="Readiness" basis="measured">
          <Show of={status}>{(value) => <Readiness status={value} />}</Show>
        </Panel>
        <Panel title="Next step">
          <Show of={next}>{(lines) => <NextStep lines={lines} />}</Show>
        </Panel>
      </div>
      <Panel title="Hook health" basis="measured">
        <Show of={status}>
          {({ hooks }) => (
            <Table
              name="hooks"
              rows={hooks}
              columns={HOOKS}
              empty="No hook has fired yet. Start your agent in this project."
            />
          )}
        </Show>
      </Panel>
    </>
  );
}
