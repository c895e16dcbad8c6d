// The sessions of a range, each with what it used in that range.
import type { JSX } from "preact";
import { useRead } from "../../api";
import type { Period, Session } from "../../api.gen";
import { cost, localTime, tokens, whole } from "../../format";
import { type Column, Note, PagedTable, Panel, Show, windowOf } from "../../parts";
import { near } from "../../place";
import { IMPORTING } from "./totals";

const SORTED_BY = "-cost";
const ID_LENGTH = 13;
const IN_PART =
  "A session marked “in part” also ran on other days, and its row counts only these. What wolfd kept out has no dates, so it is on that session's own page.";

function Name({ session: { agent, id, is_whole } }: { session: Session }): JSX.Element {
  return (
    <>
      <a href={near({ agent, session: id })} title={id}>
        {agent} {id.slice(0, ID_LENGTH)}
      </a>
      {!is_whole && <small>in part</small>}
    </>
  );
}

function folderName(root: string): string {
  return root.split(/[\\/]/).findLast(Boolean) ?? (root || "unknown");
}

const COLUMNS: Column<Session>[] = [
  { heading: "Session", cell: (one) => <Name session={one} />, sortName: "session" },
  { heading: "Cost", cell: (one) => cost(one.totals), sortName: "cost", kind: "number" },
  { heading: "Folder", cell: ({ root }) => <span title={root}>{folderName(root)}</span>, sortName: "folder" },
  { heading: "Models", cell: (one) => one.models.map((model) => <div key={model}>{model}</div>), sortName: "models" },
  { heading: "Last request", cell: (one) => localTime(one.last_at), sortName: "last", kind: "time" },
  { heading: "Requests", cell: (one) => whole(one.totals.requests), sortName: "requests", kind: "number" },
  { heading: "Tokens", cell: (one) => whole(tokens(one.totals)), sortName: "tokens", kind: "number" },
  {
    heading: "Kept out (est.)",
    cell: (one) => (one.is_whole ? whole(one.net_kept_out) : "–"),
    sortName: "kept-out",
    kind: "number",
  },
];

export function Sessions({ period, isImporting }: { period: Period; isImporting?: boolean }): JSX.Element {
  const sessions = useRead("usage/sessions", { ...period, ...windowOf("more", SORTED_BY) }, ["usage"], true);
  const empty = isImporting ? IMPORTING : "No session made a request in these days.";
  return (
    <Panel title="Sessions" basis="measured">
      <Show of={sessions}>
        {(page) => (
          <>
            <PagedTable name="more" page={page} columns={COLUMNS} sortedBy={SORTED_BY} empty={empty} />
            {page.items.some((one) => !one.is_whole) && <Note text={IN_PART} />}
          </>
        )}
      </Show>
    </Panel>
  );
}
