// What a folder holds, by size and importance.
import { hierarchy, treemap } from "d3-hierarchy";
import type { JSX } from "preact";
import { useRead } from "../../api";
import type { Branch } from "../../api.gen";
import { counted, short, whole } from "../../format";
import { type Column, Note, PagedTable, Panel, Show, windowOf } from "../../parts";
import { Crumbs, name, open } from "./links";

/** The least importance of each shade after the first. */
const SHADES = [0.1, 0.3, 0.6];
const [WIDTH, HEIGHT] = [1000, 360];

const BRANCHES: Column<Branch>[] = [
  { heading: "Name", cell: ({ path }) => <a href={open(path)}>{name(path)}</a>, kind: "wide", sortName: "path" },
  { heading: "Files", cell: (one) => whole(one.files), kind: "number", sortName: "files" },
  { heading: "Tokens", cell: (one) => whole(one.tokens), kind: "number", sortName: "tokens" },
  { heading: "Importance", cell: (one) => one.importance.toFixed(2), kind: "number", sortName: "importance" },
];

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

export function Folder({ path }: { path: string }): JSX.Element {
  const branches = useRead("code/folder", { query: path, ...windowOf("more") }, ["index"]);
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
