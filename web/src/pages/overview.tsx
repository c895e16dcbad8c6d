import type { JSX } from "preact";
import { act, useRead } from "../api";
import type { Action, Activity, HookHealth, Off, Operation, Status, Visibility } from "../api.gen";
import { counted, when, whole } from "../format";
import { Choice, type Column, Figures, Note, Panel, Show, Table, useDoing } from "../parts";
import { Health, LiftSetting, ON_FOR_ALL, OnSwitch, offInWords } from "./health";
import { NextStep } from "./next-step";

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

const VISIBILITIES: [Visibility, string][] = [
  ["quiet", "Receipts: quiet"],
  ["verbose", "Receipts: verbose"],
  ["off", "Receipts: off"],
];

const HOOKS: Column<HookHealth>[] = [
  { heading: "Agent", cell: (hook) => hook.agent, sortKey: (hook) => hook.agent },
  { heading: "Event", cell: (hook) => hook.event, sortKey: (hook) => hook.event },
  { heading: "Last", cell: (hook) => when(hook.last_at), kind: "time", sortKey: (hook) => Date.parse(hook.last_at) },
  { heading: "Count", cell: (hook) => whole(hook.count), kind: "number", sortKey: (hook) => hook.count },
  {
    heading: "Mean ms",
    cell: (hook) => hook.mean_latency_ms?.toFixed(1) ?? "–",
    kind: "number",
    sortKey: (hook) => hook.mean_latency_ms,
  },
  { heading: "Errors", cell: (hook) => whole(hook.errors), kind: "number", sortKey: (hook) => hook.errors },
  {
    heading: "Missed",
    cell: (hook) => whole(hook.missed_deadlines),
    kind: "number",
    sortKey: (hook) => hook.missed_deadlines,
  },
];

/** A receipt begins with a name that scripts look for, which a page has no need of. */
function withoutName(receipt: string): string {
  return receipt.replace(/^(OpenWolf|wolfd) · /, "");
}

const HISTORY: Column<Action>[] = [
  { heading: "When", cell: (one) => when(one.at), kind: "time", sortKey: (one) => Date.parse(one.at) },
  { heading: "Agent", cell: (one) => one.agent, sortKey: (one) => one.agent },
  { heading: "What", cell: (one) => withoutName(one.text), kind: "wide", sortKey: (one) => one.text },
];

/** Most events call for no receipt, so an empty history says little about whether hooks arrive. */
function whyNoReceipt({ mode, counts }: Activity, status?: Status): string | undefined {
  if (!status) return undefined;
  if (status.events === 0) return "No event has arrived yet. Start your agent in this project.";
  const arrived = `${counted(status.events, "event")} so far.`;
  if (mode === "off") return `${arrived} No receipts are being kept.`;
  if (Object.keys(counts).length > 0) return `${arrived} There is no recent receipt.`;
  return `${arrived} None has called for a receipt, as a recalled fix or a condensed result would.`;
}

function ActivityCard({ activity, status }: { activity: Activity; status?: Status }): JSX.Element {
  const { counts, history, version, update } = activity;
  const last = history[0];
  const news = update ? `${update.release} ${update.stage}` : "none installed";
  return (
    <>
      {last ? (
        <p class="lead">
          {withoutName(last.text)} <small>{when(last.at)}</small>
        </p>
      ) : (
        <Note text={whyNoReceipt(activity, status)} />
      )}
      <Figures items={Object.entries(counts).map(([name, count]) => [WORK[name as Operation], whole(count)])} />
      <Note text={`Counts of work done, not of tokens saved. Version ${version} · Update: ${news}`} />
      {update && update.stage !== "ready" && <Note text={update.detail} kind="problem" />}
      {last && (
        <details>
          <summary>History ({history.length})</summary>
          <Table name="history" rows={history} columns={HISTORY} empty="" />
        </details>
      )}
    </>
  );
}

/** The switch that would have to move first, if this link may move it. */
function FirstSwitch({ off, seesAll }: { off: Off[]; seesAll: boolean }): JSX.Element {
  const isOff = (wanted: Off["scope"]): boolean => off.some(({ scope }) => scope === wanted);
  if (!isOff("all")) return <OnSwitch scope="project" isOn={!isOff("project")} />;
  if (!seesAll)
    return <Note text="This link opens one project, so it cannot end a pause of all. `wolfctl on --all` does." />;
  return (
    <>
      <OnSwitch key="all" scope="all" isOn={false} />
      <Note text={ON_FOR_ALL} />
    </>
  );
}

function Readiness({ status, seesAll }: { status: Status; seesAll: boolean }): JSX.Element {
  const { problems, off, waiting, notes, spill, index, events, enabled } = status;
  const facts = [
    counted(events, "event"),
    `${whole(spill.pending)} waiting`,
    `${counted(index?.files ?? 0, "file")} indexed`,
  ];
  return (
    <>
      <p class="lead">
        <Health {...status} />
      </p>
      {enabled ? (
        <FirstSwitch off={off} seesAll={seesAll} />
      ) : (
        <LiftSetting
          setting="enabled"
          text="The setting `enabled: false` silences wolfd here, approved blocks included."
          label="End the silence for me"
        />
      )}
      {off.map(offInWords).map((text) => (
        <Note key={text} text={text} />
      ))}
      {off.length > 0 && enabled && <Note text="Rules that were approved as blocks stay in force." />}
      {problems.map((text) => (
        <Note key={text} text={text} kind="problem" />
      ))}
      {[facts.join(" · "), ...waiting, ...notes].map((text) => (
        <Note key={text} text={text} />
      ))}
    </>
  );
}

export function Overview({ seesAll }: { seesAll: boolean }): JSX.Element {
  const activity = useRead("activity", {}, ["events", "files"], true);
  // A session that sends no event changes nothing that is watched, so this polls too.
  const status = useRead("status", {}, ["events", "files", "index"], true);
  const doing = useDoing();
  const showReceipts = (value: string): Promise<boolean> =>
    doing.run(act("settings/set", { setting: "receipts", value }), (notes) => notes.join(" "));
  const receipts = status.value?.enabled && (
    <Choice label="Receipts" value={status.value.visibility} options={VISIBILITIES} onChange={showReceipts} />
  );
  // A guest's files are not read, so this waits to hear whether the project is one.
  const hasNextStep = status.value ? status.value.standing !== "guest" : Boolean(status.error);
  return (
    <>
      <Panel title="Activity" basis="measured" tools={receipts}>
        {doing.outcome}
        <Show of={activity}>{(value) => <ActivityCard activity={value} status={status.value} />}</Show>
      </Panel>
      <div class="pair">
        <Panel title="Readiness" basis="measured">
          <Show of={status}>{(value) => <Readiness status={value} seesAll={seesAll} />}</Show>
        </Panel>
        {hasNextStep && <NextStep />}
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
