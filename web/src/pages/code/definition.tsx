// A definition's source and its references, as `wolfctl show` and `wolfctl refs` give them.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useRead } from "../../api";
import type { Excerpt, Reference, Shown, Uses } from "../../api.gen";
import { counted, whole } from "../../format";
import { type Column, Note, Panel, Show, Table, unlessFailed } from "../../parts";
import { current, near } from "../../place";
import { DefinitionLink, open } from "./links";

/** One of the things that a name may mean. */
interface Meaning {
  id: string;
  name: string;
  kind: string;
  path: string;
  line: number;
}

/** Sorts as text, by path and then by line. */
function placeKey({ path, line }: { path: string; line: number }): string {
  return `${path} ${String(line).padStart(9, "0")}`;
}

const MEANINGS: Column<Meaning>[] = [
  {
    heading: "Name",
    cell: ({ id, path, name }) => (
      <DefinitionLink target={id} path={path}>
        {name}
      </DefinitionLink>
    ),
    kind: "wide",
    sortKey: (one) => one.name,
  },
  { heading: "Kind", cell: (one) => one.kind, sortKey: (one) => one.kind },
  {
    heading: "Where",
    cell: (one) => <span class="mono">{`${one.path}:${one.line}`}</span>,
    kind: "wide",
    sortKey: placeKey,
  },
];

function ReferenceLink({ to: { path, line, symbol } }: { to: Reference }): JSX.Element {
  const place = <span class="mono">{`${path}:${line}`}</span>;
  if (symbol === null) return <a href={open(path)}>{place}</a>;
  return (
    <DefinitionLink target={`${path}:${symbol}`} path={path} line={line}>
      {place}
    </DefinitionLink>
  );
}

function kindOfUse({ is_call }: Reference): string {
  return is_call ? "call" : "other";
}

const REFERENCES: Column<Reference>[] = [
  { heading: "Where", cell: (one) => <ReferenceLink to={one} />, kind: "wide", sortKey: placeKey },
  { heading: "Inside", cell: (one) => one.symbol ?? "–", kind: "wide", sortKey: (one) => one.symbol },
  { heading: "Use", cell: kindOfUse, sortKey: kindOfUse },
];

function Lines({
  excerpt: { name, kind, path, start, end, tokens, first_line, text },
}: {
  excerpt: Excerpt;
}): JSX.Element {
  const marked = Number(current().line);
  const block = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    const line = block.current?.querySelector<HTMLElement>(".marked");
    if (line) block.current?.scrollTo({ top: line.offsetTop - block.current.clientHeight / 2 });
  }, [marked]);
  return (
    <div>
      <h3 class="source-title">
        {kind} {name} · {path}:{start}-{end} · about {counted(tokens, "token")}
      </h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <pre ref={block} class="source" tabIndex={0}>
        {text.split(/(?<=\n)/).map((line, at) => (
          <span data-line={first_line + at} class={first_line + at === marked ? "marked" : undefined}>
            {line}
          </span>
        ))}
      </pre>
    </div>
  );
}

function Source({ shown: { definitions, ambiguous, passed_over, failed } }: { shown: Shown }): JSX.Element {
  const others = [...ambiguous, ...passed_over].flatMap((one) => one.candidates);
  return (
    <>
      {failed.map(({ error }) => (
        <Note key={error} text={`No source is shown: ${error}`} kind="problem" />
      ))}
      {definitions.map((excerpt) => (
        <Lines key={excerpt.id} excerpt={excerpt} />
      ))}
      {others.length > 0 && (
        <>
          <p>{ambiguous.length ? "Several things have this name. Choose one." : "These have the name too."}</p>
          <Table
            name="meanings"
            rows={others.map((one) => ({ ...one, line: one.start }))}
            columns={MEANINGS}
            empty=""
          />
        </>
      )}
    </>
  );
}

function References({ uses: { ambiguous, definitions, references } }: { uses: Uses }): JSX.Element {
  if (ambiguous) {
    return (
      <>
        <p>Several things have this name. Choose one for its references.</p>
        <Table name="namesakes" rows={definitions} columns={MEANINGS} empty="" />
      </>
    );
  }
  const certain = references.filter((one) => one.certain);
  const possible = references.filter((one) => !one.certain);
  return (
    <>
      {definitions.length === 0 && <Note text="This project uses the name, but does not define it." />}
      <section aria-label="Certain">
        <h3>Certain: {whole(certain.length)}</h3>
        <Table name="certain" rows={certain} columns={REFERENCES} empty="No use of it is certain." />
      </section>
      {possible.length > 0 && (
        <section aria-label="Possible">
          <h3>Possible: {whole(possible.length)}</h3>
          <Note text="These have its name, but the code does not show whether they mean it." />
          <Table name="possible" rows={possible} columns={REFERENCES} empty="" />
        </section>
      )}
    </>
  );
}

export function Definition({ target }: { target: string }): JSX.Element {
  const answer = unlessFailed(useRead("code/definition", { target }, ["index"]));
  const { shown, uses } = answer.value ?? {};
  const isChoiceOpen = Boolean(shown?.ambiguous.length) && uses?.ambiguous;
  return (
    <>
      <Panel title="Source" tools={<a href={near({ symbol: undefined, line: undefined })}>Close</a>}>
        <Show of={answer}>{(value) => <Source shown={value.shown} />}</Show>
      </Panel>
      {uses && !isChoiceOpen && (
        <Panel title="References">
          <References uses={uses} />
        </Panel>
      )}
    </>
  );
}
