// What a person presses, and what is said of the outcome.
import type { JSX, Ref } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Disconnected, useConnection } from "../connection";
import { Note } from "./layout";

/** The second click of a double click may land on a button that the first has put there, so it never counts. */
export function isRepeatedClick(event: MouseEvent): boolean {
  return event.detail > 1;
}

interface ButtonProps {
  label: string;
  onClick: () => unknown;
  /** It keeps the focus, which a button with the `disabled` attribute would lose. */
  disabled?: boolean;
  buttonRef?: Ref<HTMLButtonElement>;
}

export function Button({ label, onClick, disabled, buttonRef }: ButtonProps): JSX.Element {
  const press = (event: MouseEvent): void => {
    if (!disabled && !isRepeatedClick(event)) onClick();
  };
  return (
    <button ref={buttonRef} type="button" aria-disabled={disabled} onClick={press}>
      {label}
    </button>
  );
}

interface SwitchProps {
  label: string;
  isOn: boolean;
  onChange: (isOn: boolean) => unknown;
  disabled?: boolean;
}

/** It moves only when `isOn` does, so it never shows a change that was refused. */
export function Switch({ label, isOn, onChange, disabled }: SwitchProps): JSX.Element {
  const press = (event: MouseEvent): void => {
    if (!disabled && !isRepeatedClick(event)) onChange(!isOn);
  };
  return (
    <button type="button" class="switch" role="switch" aria-checked={isOn} aria-disabled={disabled} onClick={press}>
      {label}
    </button>
  );
}

interface ChoiceProps {
  label: string;
  value?: string;
  options: [value: string, label: string][];
  onChange: (value: string) => void;
}

export function Choice({ label, value, options, onChange }: ChoiceProps): JSX.Element {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {options.map(([key, text]) => (
        <option key={key} value={key}>
          {text}
        </option>
      ))}
    </select>
  );
}

const SETTLED_MS = 200;

/** Without this, the next Tab would start again from the top of the page. */
export function focusIfLost(element?: HTMLElement | null): void {
  if (!element || document.activeElement !== document.body) return;
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

export interface Doing {
  isBusy: boolean;
  /** What became of the latest action. */
  outcome: JSX.Element;
  /** Resolves to whether it worked. `done` is what to say if so, which may depend on the answer. */
  run: <T>(action: Promise<T>, done?: string | ((answer: T) => string | undefined)) => Promise<boolean>;
}

interface Progress {
  isBusy?: boolean;
  done?: string;
  failure?: Error;
}

export function useDoing(): Doing {
  const [{ isBusy = false, done, failure }, setProgress] = useState<Progress>({});
  const connection = useConnection();
  useEffect(() => {
    if (connection === "answering") setProgress((last) => (last.failure instanceof Disconnected ? {} : last));
  }, [connection]);
  const run: Doing["run"] = async (action, say) => {
    const panel = document.activeElement?.closest("section");
    setProgress({ isBusy: true });
    try {
      const answer = await action;
      setProgress({ done: typeof say === "function" ? say(answer) : say });
      // The pressed button may have gone with its row. An editor that closes hands the focus on by itself, and sooner.
      setTimeout(() => focusIfLost(panel), SETTLED_MS);
      return true;
    } catch (error) {
      setProgress({ failure: error as Error });
      return false;
    }
  };
  const outcome = failure ? <Note text={failure.message} kind="problem" /> : <Note text={done} kind="done" />;
  return { isBusy, outcome, run };
}
