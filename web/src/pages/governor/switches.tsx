// The governor's settings, changed as `wolfctl config set` changes them.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { act, type Loaded } from "../../api";
import type { GovernorSetting, GovernorSettings, SettingSource } from "../../api.gen";
import { whole, words } from "../../format";
import { Button, Choice, Form, Note, Panel, Prose, Show, Switch, useDoing, useEditor } from "../../parts";

/** These are always in view. */
const MAIN_LABELS: Record<string, string> = {
  "bash.governor.mode": "Governor",
  "bash.governor.threshold_tokens": "Threshold in tokens",
  "bash.governor.fold": "Fold shell output",
  "reads.fold": "Fold reads",
};
const LABELS: Record<string, string> = {
  ...MAIN_LABELS,
  "bash.filter_mode": "Hint before a test or build",
  "reads.duplicate_mode": "Repeated reads",
  "governor.experiment": "Experiment",
};
const SOURCES: Record<SettingSource, string> = {
  default: "the default",
  project: "the team's .wolf/config.json",
  user: "your settings for all projects",
  personal: "your settings for this project",
  fallback: "the fallback, while a file has a mistake",
};

interface ControlProps {
  setting: GovernorSetting;
  label: string;
  isBusy: boolean;
  save: (value: string) => unknown;
}

function NumberEditor({ setting, label, onClose }: ControlProps & { onClose: () => void }): JSX.Element {
  const doing = useDoing();
  const [whenOpened] = useState(String(setting.value));
  const submit = async (field: (name: string) => string): Promise<void> => {
    // The page shows it with commas, so it may be typed with them.
    const value = field("value").replace(/,(?=\d{3}(,|$))/g, "");
    if (await doing.run(act("governor/set", { key: setting.key, value }))) onClose();
  };
  return (
    <>
      <Form label="Save" onSubmit={submit} onCancel={onClose}>
        <input name="value" inputMode="numeric" aria-label={label} defaultValue={whenOpened} />
      </Form>
      {doing.outcome}
    </>
  );
}

function NumberControl(props: ControlProps): JSX.Element {
  const editor = useEditor();
  if (editor.isOpen) return <NumberEditor {...props} onClose={editor.close} />;
  return (
    <>
      <strong>{whole(Number(props.setting.value))}</strong>
      <Button label="Edit" onClick={editor.open} buttonRef={editor.openerRef} />
    </>
  );
}

function Control(props: ControlProps): JSX.Element {
  const { setting, label, isBusy, save } = props;
  if (typeof setting.value === "boolean") {
    return <Switch label={label} isOn={setting.value} disabled={isBusy} onChange={(isOn) => save(String(isOn))} />;
  }
  if (typeof setting.value === "number") return <NumberControl {...props} />;
  const options = setting.choices.map((word): [string, string] => [word, word]);
  return <Choice label={label} value={String(setting.value)} options={options} onChange={save} />;
}

function Row({ setting }: { setting: GovernorSetting }): JSX.Element {
  const { key, meaning, source, limit, is_for_all_projects } = setting;
  const label = LABELS[key] ?? words(key.slice(key.lastIndexOf(".") + 1));
  const doing = useDoing();
  const save = (value: string | null): Promise<boolean> => doing.run(act("governor/set", { key, value }));
  const controls = useRef<HTMLDivElement>(null);
  const reset = async (): Promise<void> => {
    // The button goes with the value that it removes.
    if (await save(null)) controls.current?.querySelector<HTMLElement>(":scope > :last-child")?.focus();
  };
  const isOwn = source === (is_for_all_projects ? "user" : "personal");
  return (
    <li class="setting">
      <p class="body">
        <span class="strong">{label}</span> <code>{key}</code>
        <small>
          {meaning}. {is_for_all_projects && "A change holds for all your projects. "}From {SOURCES[source]}.
        </small>
        {limit && (
          <small class="warn">
            <Prose text={limit} />
          </small>
        )}
      </p>
      <div ref={controls} class="actions">
        {isOwn && <Button label="Reset" disabled={doing.isBusy} onClick={reset} />}
        <Control setting={setting} label={label} isBusy={doing.isBusy} save={save} />
      </div>
      {doing.outcome}
    </li>
  );
}

function Rows({ settings }: { settings: GovernorSetting[] }): JSX.Element {
  return (
    <ul class="rows">
      {settings.map((setting) => (
        <Row key={setting.key} setting={setting} />
      ))}
    </ul>
  );
}

export function Switches({ of }: { of: Loaded<GovernorSettings> }): JSX.Element {
  return (
    <Panel title="Switches">
      <Note text="A change is yours alone, and holds from the agent's next call. The mode `replace` folds repeats and condenses floods, `fold` only folds, and `suggest` only tells the agent how to ask for less." />
      <Show of={of}>
        {({ settings, problems }) => (
          <>
            {problems.map((problem) => (
              <Note key={problem} text={problem} kind="problem" />
            ))}
            <Rows settings={settings.filter(({ key }) => key in MAIN_LABELS)} />
            <details>
              <summary>Each family of output, and more</summary>
              <Rows settings={settings.filter(({ key }) => !(key in MAIN_LABELS))} />
            </details>
          </>
        )}
      </Show>
    </Panel>
  );
}
