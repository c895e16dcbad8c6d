// The pieces that every page is made of.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Loaded } from "./api";
import { current, near } from "./place";

export type Basis = "estimated" | "measured" | "verified";

interface PanelProps {
  title: string;
  basis?: Basis;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, basis, tools, children }: PanelProps): JSX.Element {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {basis && <span class={`tag ${basis}`}>{basis}</span>}
        {tools && <div class="tools">{tools}</div>}
      </header>
      {children}
    </section>
  );
}

/** Text whose backticked spans are code. Nothing in it is ever markup. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code>{part}</code> : part))}</>;
}

export function Note({
  text,
  kind = "quiet",
}: {
  text?: string;
  kind?: "quiet" | "problem" | "done";
}): JSX.Element | null {
  return text ? (
    <p class={`note ${kind}`} role={kind === "quiet" ? undefined : "status"}>
      <Prose text={text} />
    </p>
  ) : null;
}

/** One source's failure stays in its own panel. */
export function Show<T>({ of, children }: { of: Loaded<T>; children: (value: T) => ComponentChildren }): JSX.Element {
  return (
    <>
      <Note text={of.error} kind="problem" />
      {of.value !== undefined ? children(of.value) : !of.error && <p class="note quiet loading">Loading…</p>}
    </>
  );
}

export function Figures({ items }: { items: [label: string, value: string][] }): JSX.Element {
  return (
    <dl class="figures">
      {items.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export type Column<T> = [heading: string, cell: (row: T) => ComponentChildren, kind?: "number" | "wide"];

export function Table<T>({ rows, columns, empty }: { rows: T[]; columns: Column<T>[]; empty: string }): JSX.Element {
  if (rows.length === 0) return <Note text={empty} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div class="scroll" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(([heading, , kind]) => (
              <th key={heading} scope="col" class={kind}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {columns.map(([heading, cell, kind]) => (
                <td key={heading} class={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Verbatim({ text }: { text: string }): JSX.Element {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
  return <pre tabIndex={0}>{text}</pre>;
}

/** The page of a list, which the link holds under `name`. */
export function pageOf(name: string): number {
  return Number(current()[name] ?? 0) || 0;
}

export function Pager({ name, hasMore }: { name: string; hasMore: boolean }): JSX.Element | null {
  const page = pageOf(name);
  return page > 0 || hasMore ? (
    <div class="pager">
      {page > 0 && <a href={near({ [name]: String(page - 1) })}>Previous</a>}
      <span>Page {page + 1}</span>
      {hasMore && <a href={near({ [name]: String(page + 1) })}>Next</a>}
    </div>
  ) : null;
}

export interface Doing {
  isBusy: boolean;
  /** What became of the latest action. */
  outcome: JSX.Element;
  /** Resolves to whether it worked. */
  run: (action: Promise<unknown>, done?: string) => Promise<boolean>;
}

export function useDoing(): Doing {
  const [state, setState] = useState<{ isBusy?: boolean; text?: string; kind?: "problem" | "done" }>({});
  const run = async (action: Promise<unknown>, done?: string): Promise<boolean> => {
    setState({ isBusy: true });
    const error = await action.then(
      () => undefined,
      (failure: Error) => failure.message,
    );
    setState(error ? { text: error, kind: "problem" } : { text: done, kind: "done" });
    return !error;
  };
  return { isBusy: Boolean(state.isBusy), outcome: <Note text={state.text} kind={state.kind} />, run };
}

export function Button({
  label,
  onClick,
  disabled,
}: {
  label: string;
  onClick: () => unknown;
  disabled?: boolean;
}): JSX.Element {
  return (
    <button type="button" onClick={onClick} disabled={disabled}>
      {label}
    </button>
  );
}

interface FormProps {
  label: string;
  onSubmit: (field: (name: string) => string, form: HTMLFormElement) => unknown;
  onCancel?: () => void;
  children: ComponentChildren;
}

/** Its fields are uncontrolled, so that what a person is typing outlasts a live update or a refusal. */
export function Form({ label, onSubmit, onCancel, children }: FormProps): JSX.Element {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ""), event.currentTarget);
      }}
    >
      {children}
      <button type="submit" class="primary">
        {label}
      </button>
      {onCancel && <Button label="Cancel" onClick={onCancel} />}
    </form>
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
