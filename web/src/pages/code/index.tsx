import type { JSX } from "preact";
import { useRead } from "../../api";
import type { Hit } from "../../api.gen";
import { counted, whole } from "../../format";
import { Button, type Column, Note, Opened, Panel, SearchForm, Show, Table } from "../../parts";
import { current, link } from "../../place";
import { Definition } from "./definition";
import { File } from "./file";
import { Folder } from "./folder";
import { DefinitionLink, open } from "./links";
import "./code.css";

function HitName({ hit: { id, path, kind, start, name, detail } }: { hit: Hit }): JSX.Element {
  const isPartOfDefinition = kind === "lines" || kind === "parameter";
  return (
    <>
      <span class="strong">
        {id === null ? (
          <a href={open(path)}>{name}</a>
        ) : (
          <DefinitionLink target={id} path={path} line={isPartOfDefinition ? start : undefined}>
            {name}
          </DefinitionLink>
        )}
      </span>
      <small>{detail}</small>
    </>
  );
}

const HITS: Column<Hit>[] = [
  { heading: "Name", cell: (hit) => <HitName hit={hit} />, kind: "wide", sortKey: (hit) => hit.name },
  { heading: "Kind", cell: (hit) => hit.kind, sortKey: (hit) => hit.kind },
  {
    heading: "Where",
    cell: (hit) => <span class="mono">{`${hit.path}:${hit.start}-${hit.end}`}</span>,
    kind: "wide",
    sortKey: (hit) => hit.path,
  },
  { heading: "Tokens", cell: (hit) => whole(hit.tokens), kind: "number", sortKey: (hit) => hit.tokens },
];

function Hits({ query }: { query: string }): JSX.Element {
  const found = useRead("code/find", { query }, ["index"]);
  const mayBeAName = !/\s/.test(query);
  const lookUp = (): void => location.assign(link({ project: current().project, page: "code", symbol: query }));
  return (
    <Show of={found}>
      {({ hits, unknown_name, more_namesakes }) => (
        <>
          {unknown_name && hits.length > 0 && (
            <Note text={`Nothing is named ${unknown_name}. These are near matches.`} />
          )}
          <Table name="hits" rows={hits} columns={HITS} empty="Nothing matches. Try other words, or part of a name." />
          {more_namesakes > 0 && (
            <Note text={`${whole(more_namesakes)} more have this name. Narrow it as Owner.name.`} />
          )}
          {hits.some((hit) => hit.id !== null) && <Note text="Open a definition for its source and references." />}
          {mayBeAName && (
            <div class="actions">
              <Button label="References to this name" onClick={lookUp} />
            </div>
          )}
        </>
      )}
    </Show>
  );
}

export function Code(): JSX.Element {
  const { query, file, symbol, folder = "" } = current();
  const freshness = useRead("code", {}, ["index"]);
  return (
    <>
      <Panel title="Find" basis={query ? "estimated" : undefined}>
        <SearchForm button="Find" label="Search the code" placeholder="A name, a path or a task" />
        {query && <Hits query={query} />}
        <Show of={freshness}>
          {([index, stale]) => (
            <Note
              text={stale.join(" ") || `The index is fresh: ${counted(index.files, "file")}.`}
              kind={stale.length ? "problem" : "quiet"}
            />
          )}
        </Show>
      </Panel>
      {symbol && (
        <Opened key={`symbol ${symbol}`}>
          <Definition target={symbol} />
        </Opened>
      )}
      {file ? <File key={file} path={file} /> : <Folder path={folder} />}
    </>
  );
}
