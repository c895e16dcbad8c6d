// Tables, and their order, which the link holds so that it outlasts a reload.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Order, Page } from "../api.gen";
import { current, go } from "../place";
import { Note } from "./layout";
import { Listing, pageOf } from "./paging";

/** `null` is unknown, and comes last in either order. */
export type SortKey = number | string | null;

export interface Column<T> {
  heading: string;
  cell: (row: T) => ComponentChildren;
  /** A number or a time sorts with the greatest first. */
  kind?: "number" | "time" | "wide";
  /** Makes the column of a `Table` sortable. */
  sortKey?: (row: T) => SortKey;
  /** Makes the column of a `PagedTable` sortable, under the name that its route knows. */
  sortName?: string;
}

export interface Sorting {
  sort?: string;
  order?: Order;
}

/** The link holds "cost" for an ascending order, and "-cost" for a descending one. */
function sortingOf(table: string, usual?: string): Sorting {
  const chosen = current()[`${table}-sort`] ?? usual;
  if (!chosen) return {};
  return chosen.startsWith("-") ? { sort: chosen.slice(1), order: "descending" } : { sort: chosen, order: "ascending" };
}

/** What to ask the route of a `PagedTable` for. */
export function windowOf(table: string, sortedBy?: string): Sorting & { page: number } {
  return { page: pageOf(table), ...sortingOf(table, sortedBy) };
}

function compare(a: SortKey, b: SortKey, order?: Order): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  const ascending = typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(String(b));
  return order === "descending" ? -ascending : ascending;
}

/** A new order has a paged table read and drawn anew, and the heading that was pressed then gets the focus back. */
let pressedHeading: string | undefined;

interface HeadingProps<T> {
  table: string;
  column: Column<T>;
  /** Absent if the table cannot be sorted by this column. */
  sort?: string;
  sorting: Sorting;
}

function Heading<T>({ table, column: { heading, kind }, sort, sorting }: HeadingProps<T>): JSX.Element {
  const button = useRef<HTMLButtonElement>(null);
  const order = sort && sort === sorting.sort ? sorting.order : undefined;
  useEffect(() => {
    if (pressedHeading !== `${table} ${sort}`) return;
    pressedHeading = undefined;
    button.current?.focus();
  }, [order]);
  const press = (): void => {
    const descends = order ? order === "ascending" : kind === "number" || kind === "time";
    pressedHeading = `${table} ${sort}`;
    go({ [`${table}-sort`]: descends ? `-${sort}` : sort, [table]: undefined });
  };
  return (
    <th scope="col" class={kind} aria-sort={order}>
      {sort ? (
        <button ref={button} type="button" onClick={press}>
          {heading}
        </button>
      ) : (
        heading
      )}
    </th>
  );
}

interface GridProps<T> {
  name: string;
  rows: T[];
  columns: Column<T>[];
  sorting: Sorting;
  sortOf: (column: Column<T>) => string | undefined;
  rowKey?: (row: T) => string;
}

function Grid<T>({ name, rows, columns, sorting, sortOf, rowKey }: GridProps<T>): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div class="scroll" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <Heading key={column.heading} table={name} column={column} sort={sortOf(column)} sorting={sorting} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey?.(row)}>
              {columns.map(({ heading, cell, kind }) => (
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

interface CommonProps<T> {
  /** Its name in the link. No two tables of a page share one. */
  name: string;
  columns: Column<T>[];
  empty: string;
  /** The order until a person chooses one: a heading or a `sortName`, after a "-" if it descends. */
  sortedBy?: string;
  /** Needed where a cell has state of its own, which must stay with its row. */
  rowKey?: (row: T) => string;
}

/** A table that has all its rows, and sorts them itself. */
export function Table<T>({ rows, empty, sortedBy, ...grid }: CommonProps<T> & { rows: T[] }): JSX.Element {
  if (rows.length === 0) return <Note text={empty} />;
  const sorting = sortingOf(grid.name, sortedBy);
  const keyOf = grid.columns.find(({ heading }) => heading === sorting.sort)?.sortKey;
  const sorted = keyOf ? [...rows].sort((a, b) => compare(keyOf(a), keyOf(b), sorting.order)) : rows;
  return <Grid {...grid} rows={sorted} sorting={sorting} sortOf={({ heading, sortKey }) => sortKey && heading} />;
}

/** One page of a table that the daemon has sorted as `windowOf` asked. */
export function PagedTable<T>({ page, empty, sortedBy, ...grid }: CommonProps<T> & { page: Page<T> }): JSX.Element {
  return (
    <Listing name={grid.name} count={page.items.length} hasMore={page.has_more} empty={empty}>
      <Grid {...grid} rows={page.items} sorting={sortingOf(grid.name, sortedBy)} sortOf={({ sortName }) => sortName} />
    </Listing>
  );
}
