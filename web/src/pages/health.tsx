// Whether wolfd is at work in a project, and the switches for that.
import type { JSX } from "preact";
import { act } from "../api";
import type { Off, Status, SwitchScope } from "../api.gen";
import { counted, localTime, when } from "../format";
import { Button, Note, Switch, useDoing } from "../parts";

/** Why wolfd is off, and what ends that. */
export function offInWords(off: Off): string {
  if (off.scope === "shell") return "wolfd is off where `WOLF_OFF` is set.";
  if (off.scope === "run")
    return `wolfd was off for the latest run of ${off.agent}, by \`WOLF_OFF\` (${when(off.at)}).`;
  const place = off.scope === "all" ? "all projects" : "this project";
  const end = off.until && localTime(off.until);
  return `wolfd is off for ${place}, until ${end || "it is switched on"}.`;
}

export function Health({
  health,
  problems,
  off,
  enabled,
}: Pick<Status, "health" | "problems" | "off" | "enabled">): JSX.Element {
  if (!enabled || off.length > 0) {
    const pause = off.every(({ scope }) => scope === "run") ? "Off for a run" : "Off";
    const trouble = problems.length > 0 ? `, ${counted(problems.length, "problem")}` : "";
    return <span class="state warn">{(enabled ? pause : "Silenced") + trouble}</span>;
  }
  if (health === "problems") return <span class="state warn">{counted(problems.length, "problem")}</span>;
  if (health === "waiting") return <span class="state">Waiting for the first event</span>;
  return <span class="state good">Healthy</span>;
}

const SWITCHES: Record<SwitchScope, string> = { project: "On for this project", all: "On for all projects" };

export const ON_FOR_ALL =
  "Switching wolfd on for all projects also ends each project's own pause, as `wolfctl on --all` does.";

export function OnSwitch({ scope, isOn }: { scope: SwitchScope; isOn: boolean }): JSX.Element {
  const doing = useDoing();
  const flip = (wantsOn: boolean): Promise<boolean> => doing.run(act(wantsOn ? "switch/on" : "switch/off", { scope }));
  const pause = (): Promise<boolean> => doing.run(act("switch/off", { scope, length: "1h" }));
  return (
    <div class="actions">
      <Switch label={SWITCHES[scope]} isOn={isOn} disabled={doing.isBusy} onChange={flip} />
      {isOn && <Button label="Pause for an hour" disabled={doing.isBusy} onClick={pause} />}
      {doing.outcome}
    </div>
  );
}

interface LiftProps {
  setting: "enabled" | "jobs";
  /** What the setting does while it is false. */
  text: string;
  label: string;
}

/** For a setting that is false, and holds something back. */
export function LiftSetting({ setting, text, label }: LiftProps): JSX.Element {
  const doing = useDoing();
  const lift = (): Promise<boolean> =>
    doing.run(act("settings/set", { setting, value: "true" }), (notes) => notes.join(" "));
  return (
    <div class="actions">
      <Note text={text} />
      <Button label={label} disabled={doing.isBusy} onClick={lift} />
      {doing.outcome}
    </div>
  );
}
