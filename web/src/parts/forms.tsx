// What a person types into. Fields are uncontrolled, so that their text outlasts a live update or a refusal.
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { current, go } from "../place";
import { Button, isRepeatedClick } from "./controls";

/** Gives the text of the field with this name. */
export type Typed = (name: string) => string;

interface FormProps {
  label: string;
  onSubmit: (typed: Typed, form: HTMLFormElement) => unknown;
  /** Makes it an editor, which takes the focus when it opens, and which Escape closes. */
  onCancel?: () => void;
  /** Without its button, it only holds what was typed. */
  canSubmit?: boolean;
  children: ComponentChildren;
}

function lockText(form: HTMLFormElement, isLocked: boolean): void {
  for (const field of form.querySelectorAll<HTMLInputElement | HTMLTextAreaElement>("input, textarea")) {
    field.readOnly = isLocked;
  }
}

export function Form({ label, onSubmit, onCancel, canSubmit = true, children }: FormProps): JSX.Element {
  const form = useRef<HTMLFormElement>(null);
  const isSubmitting = useRef(false);
  useLayoutEffect(() => {
    if (onCancel) form.current?.querySelector<HTMLElement>("input, textarea, select")?.focus();
  }, []);
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    const element = form.current;
    if (!element || !canSubmit || isSubmitting.current) return;
    const data = new FormData(element);
    isSubmitting.current = true;
    // An editor closes once it has saved, and would take with it what was typed meanwhile.
    if (onCancel) lockText(element, true);
    try {
      await onSubmit((name) => String(data.get(name) ?? ""), element);
    } finally {
      isSubmitting.current = false;
      lockText(element, false);
    }
  };
  const cancelOnEscape = (event: KeyboardEvent): void => {
    // An input method uses Escape to drop what it is composing.
    if (event.key === "Escape" && !event.isComposing) onCancel?.();
  };
  return (
    <form ref={form} onSubmit={submit} onKeyDown={cancelOnEscape}>
      {children}
      {canSubmit && (
        <button type="submit" class="primary" onClick={(event) => isRepeatedClick(event) && event.preventDefault()}>
          {label}
        </button>
      )}
      {onCancel && <Button label="Cancel" onClick={onCancel} />}
    </form>
  );
}

/** For a field that shows part of the link. Each move, Back too, puts `value` in it again. */
export function useLinkedField(value: string): RefObject<HTMLInputElement | null> {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (field.current && field.current.value !== value) field.current.value = value;
  }, [value, location.hash]);
  return field;
}

interface SearchProps {
  button: string;
  label: string;
  placeholder: string;
  /** The name of the list that is searched, which starts again at its first page. */
  list?: string;
}

/** The link holds what is searched for, as `query`. */
export function SearchForm({ button, label, placeholder, list }: SearchProps): JSX.Element {
  const field = useLinkedField(current().query ?? "");
  const firstPage = list ? { [list]: undefined } : {};
  return (
    <Form label={button} onSubmit={(typed) => go({ query: typed("query").trim(), ...firstPage })}>
      <input ref={field} type="search" name="query" aria-label={label} placeholder={placeholder} />
    </Form>
  );
}
