// What the editors of the three tabs share: their fields, and what is said when an entry changes under a draft.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { useRead } from "../../api";
import { Button, type Editor, Form, type Typed } from "../../parts";

interface FieldProps {
  label: string;
  name: string;
  value?: string;
  required?: boolean;
}

export function Lines({ label, name, value, required }: FieldProps): JSX.Element {
  return (
    <label>
      {label}
      <textarea class="memory-field" name={name} aria-label={label} defaultValue={value} required={required} />
    </label>
  );
}

export function Line({ label, name, value, required }: FieldProps): JSX.Element {
  return (
    <label>
      {label}
      <input class="memory-field" name={name} defaultValue={value} required={required} />
    </label>
  );
}

interface AddingProps {
  /** Of the button that opens it. */
  label: string;
  editor: Editor;
  onAdd: (typed: Typed) => unknown;
  children: ComponentChildren;
}

/** A button that gives way to the fields of a new entry. */
export function Adding({ label, editor, onAdd, children }: AddingProps): JSX.Element {
  return editor.isOpen ? (
    <div class="box">
      <Form label="Add" onSubmit={onAdd} onCancel={editor.close}>
        {children}
      </Form>
    </div>
  ) : (
    <div class="actions">
      <Button label={label} onClick={editor.open} buttonRef={editor.openerRef} />
    </div>
  );
}

/** The entries that have come into the list since the editor opened. One of them may be its own, changed. */
export function useNewcomers<T extends { key: string }>(items: T[]): T[] {
  const [known] = useState(() => new Set(items.map(({ key }) => key)));
  return items.filter(({ key }) => !known.has(key));
}

/** An entry that has left the list may only have moved to another page of it. */
export function useIsGone(kind: "rules" | "fixes", key: string): boolean {
  return useRead(`${kind}/is-saved`, { id: key }, ["files"]).value === false;
}

export function conflictNotice(noun: string, hasOtherVersion: boolean): string {
  return hasOtherVersion
    ? `This ${noun} changed on disk while you were editing, and your draft is kept. Save adds yours as a new ${noun}, unless you choose to replace what the file now has in its place:`
    : `This ${noun} was removed or changed on disk while you were editing, and your draft is kept. Save adds it as a new ${noun}.`;
}
