import { hierarchy, treemap } from "d3-hierarchy";
import type { JSX } from "preact";
import { useRead } from "../api";
import type { Branch, Symbol as Definition, Hit } from "../api.gen";
import { counted, short, whole } from "../format";
import { type Column, Note, PagedTable, Panel, pageOf, SearchForm, Show, Table } from "../parts";
import { current, link } from "../place";

/** The least importance of each shade after the first. */
const SHADES = [0.1, 0.3, 0.6];
const [WIDTH, HEIGHT] = [1000, 360];

function open(path: string): string {
  return link({
    project: current().project,
    page: "code",
    [path === "" || path.endsWith("/") ? "folder" : "file"]: path,
  });
}

function name(path: string): string {
  return path.match(/[^/]+\/?$/)?.[0] ?? path;
}

const HITS: Column<Hit>[] = [
  {
    heading: "Name",
    cell: (hit) => (
      <>
        <a class="strong" href={open(hit.path)}>
          {hit.name}
        </a>
        <small>{hit.detail}</small>
      </>
    ),
    kind: "wide",
  },
  { heading: "Kind", cell: (hit) => hit.kind },
  { heading: "Where", cell: (hit) => <span class="mono">{`${hit.path}:${hit.start}-${hit.end}`}</span>, kind: "wide" },
  { heading: "Tokens", cell: (hit) => whole(hit.tokens), kind: "number" },
];
const SYMBOLS: Column<Definition>[] = [
  { heading: "Symbol", cell: (one) => <span class="mono">{one.signature}</span>, kind: "wide" },
  { heading: "Kind", cell: (one) => one.kind },
  { heading: "Lines", cell: (one) => `${one.start}-${one.end}`, kind: "number" },
  { heading: "Tokens", cell: (one) => whole(one.tokens), kind: "number" },
];
const BRANCHES: Column<Branch>[] = [
  { heading: "Name", cell: ({ path }) => <a href={open(path)}>{name(path)}</a>, kind: "wide" },
  { heading: "Files", cell: (one) => whole(one.files), kind: "number" },
  { heading: "Tokens", cell: (one) => whole(one.tokens), kind: "number" },
  { heading: "Importance", cell: (one) => one.importance.toFixed(2), kind: "number" },
];

function Crumbs({ path }: { path: string }): JSX.Element {
  const parts = path.match(/[^/]+\/?/g) ?? [];
  return (
    <p class="crumbs mono">
      <a href={open("")}>project/</a>
      {parts.map((part, at) => (
        <a href={open(parts.slice(0, at + 1).join(""))}>{part}</a>
      ))}
    </p>
  );
}

function Treemap({ branches }: { branches: Branch[] }): JSX.Element {
  const root = hierarchy<Partial<Branch> & { children?: Branch[] }>({ children: branches }).sum(
    (node) => node.tokens ?? 0,
  );
  const tiles = treemap<Partial<Branch>>().size([WIDTH, HEIGHT])(root).children ?? [];
  const share = (part: number, all: number): string => `${(100 * part) / all}%`;
  return (
    // The table below holds the same links, for keyboards and screen readers.
    <div class="treemap" aria-hidden="true">
      {tiles.map(({ x0, x1, y0, y1, data: { path = "", tokens = 0, importance = 0 } }) => (
        <a
          key={path}
          href={open(path)}
          tabIndex={-1}
          title={`${path}: about ${counted(tokens, "token")}`}
          class={`tile shade-${SHADES.filter((least) => importance >= least).length}`}
          style={{
            left: share(x0, WIDTH),
            top: share(y0, HEIGHT),
            width: share(x1 - x0, WIDTH),
            height: share(y1 - y0, HEIGHT),
          }}
        >
          {x1 - x0 > 56 && y1 - y0 > 44 && (
            <span>
              {name(path)}
              <br />
              {short(tokens)}
            </span>
          )}
        </a>
      ))}
    </div>
  );
}

function Folder({ path }: { path: string }): JSX.Element {
  const branches = useRead("code/folder", { query: path, page: pageOf("more") }, ["index"]);
  return (
    <Panel title="Size and importance" basis="estimated">
      <Crumbs path={path} />
      <Show of={branches}>
        {(page) => (
          <>
            {page.items.some((one) => one.tokens > 0) && (
              <>
                <Treemap branches={page.items} />
                <Note text="Area is tokens. A stronger shade holds code that more of the project imports." />
              </>
            )}
            <PagedTable
              name="more"
              page={page}
              columns={BRANCHES}
              empty="Nothing is indexed here. Add source files, or run `wolfctl scan`."
            />
          </>
        )}
      </Show>
    </Panel>
  );
}

function File({ path }: { path: string }): JSX.Element {
  const file = useRead("code/file", { path }, ["index"]);
  return (
    <Panel title="File" basis="estimated">
      <Crumbs path={path} />
      <Show of={file}>
        {({ description, lines, tokens, symbols, imports, unparsed }) => (
          <>
            <p class="lead">
              {description}{" "}
              <small>
                {counted(lines, "line")} · {counted(tokens, "token")}
              </small>
            </p>
            <Table
              name="symbols"
              rows={symbols}
              columns={SYMBOLS}
              empty={unparsed ? `No symbols: ${unparsed}.` : "It defines no symbols."}
            />
            <Table
              name="imports"
              rows={imports}
              columns={[
                {
                  heading: "Imports",
                  cell: (one) => (
                    <a class="mono" href={open(one)}>
                      {one}
                    </a>
                  ),
                  kind: "wide",
                },
              ]}
              empty="It imports no file of this project."
            />
          </>
        )}
      </Show>
    </Panel>
  );
}

function Hits({ query }: { query: string }): JSX.Element {
  const found = useRead("code/find", { query }, ["index"]);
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
        </>
      )}
    </Show>
  );
}

export function Code(): JSX.Element {
  const { query, file, folder = "" } = current();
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
      {file ? <File path={file} /> : <Folder path={folder} />}
    </>
  );
}
