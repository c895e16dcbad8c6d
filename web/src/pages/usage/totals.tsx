// Totals, as figures and as the rows of a table.
import type { JSX } from "preact";
import type { Group, Totals } from "../../api.gen";
import { cost, whole } from "../../format";
import { type Column, Figures, Table } from "../../parts";

export const NO_USAGE = "The agents' logs hold no usage for these days.";
export const IMPORTING = "The agents' logs are still being read.";

type Count = "requests" | "input" | "cache_read" | "cache_write" | "output";
const COUNTS: [label: string, key: Count][] = [
  ["Requests", "requests"],
  ["Input", "input"],
  ["Cache read", "cache_read"],
  ["Cache write", "cache_write"],
  ["Output", "output"],
];

const GROUP_COLUMNS: Column<Group>[] = [
  { heading: "Cost", cell: cost, sortKey: (group) => group.cost_usd, kind: "number" },
  ...COUNTS.map(
    ([heading, key]): Column<Group> => ({
      heading,
      cell: (group) => whole(group[key]),
      sortKey: (group) => group[key],
      kind: "number",
    }),
  ),
];

export function TotalFigures({ totals }: { totals: Totals }): JSX.Element {
  const counts = COUNTS.map(([label, key]): [string, string] => [label, whole(totals[key])]);
  return <Figures items={[["Cost", cost(totals)], ...counts]} />;
}

interface GroupTableProps {
  name: string;
  /** What each row is, such as "Model". */
  heading: string;
  rows: Group[];
  empty?: string;
}

export function GroupTable({ name, heading, rows, empty = NO_USAGE }: GroupTableProps): JSX.Element {
  const first: Column<Group> = {
    heading,
    cell: (group) => group.name || "unknown",
    sortKey: (group) => group.name,
    kind: "wide",
  };
  return <Table name={name} rows={rows} columns={[first, ...GROUP_COLUMNS]} sortedBy="-Cost" empty={empty} />;
}

function sumOf(a: number | null, b: number | null): number | null {
  return a === null && b === null ? null : (a ?? 0) + (b ?? 0);
}

export function added(a: Totals, b: Totals): Totals {
  return {
    requests: a.requests + b.requests,
    input: a.input + b.input,
    cache_read: a.cache_read + b.cache_read,
    cache_write: a.cache_write + b.cache_write,
    cache_write_1h: a.cache_write_1h + b.cache_write_1h,
    output: a.output + b.output,
    cost_usd: sumOf(a.cost_usd, b.cost_usd),
    unpriced: [...new Set([...a.unpriced, ...b.unpriced])],
    agent_cost_usd: sumOf(a.agent_cost_usd, b.agent_cost_usd),
    agent_priced: [...new Set([...a.agent_priced, ...b.agent_priced])],
  };
}
