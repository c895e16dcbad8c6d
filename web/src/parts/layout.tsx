// The pieces that only show something.
import type { ComponentChildren, JSX } from "preact";
import type { Loaded } from "../api";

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

function withBold(text: string): ComponentChildren[] {
  return text
    .split(/(?<![\w*/])\*\*([^\s*/][^*]*?)\*\*(?![\w*/])/)
    .map((part, at) => (at % 2 ? <strong>{part}</strong> : part));
}

/** Text whose backticked spans are code, and whose starred ones are bold. Nothing in it is ever HTML. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code>{part}</code> : withBold(part)))}</>;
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
  const wait = of.isCutOff ? <Note text="This could not be read." /> : <p class="note quiet loading">Loading…</p>;
  return (
    <>
      <Note text={of.error} kind="problem" />
      {of.value !== undefined ? children(of.value) : !of.error && wait}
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

export function Verbatim({ text }: { text: string }): JSX.Element {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
  return <pre tabIndex={0}>{text}</pre>;
}
