// The list of each of the three tabs.
import type { ComponentChildren, JSX } from "preact";
import type { Loaded } from "../../api";
import type { Page } from "../../api.gen";
import { type DraftRow, Listing, Show, useDrafts } from "../../parts";

interface EntriesProps<T> {
  of: Loaded<Page<T>>;
  keyOf: (item: T) => string;
  empty: string;
  /** `next` is the row below. */
  children: (row: DraftRow<T>, next?: DraftRow<T>) => ComponentChildren;
}

/** The rows stand outside `Show`, so that open editors stay while another page or a search is loading. */
export function Entries<T>({ of, keyOf, empty, children }: EntriesProps<T>): JSX.Element {
  const page = of.value;
  const rows = useDrafts(page?.items ?? [], keyOf);
  return (
    <>
      <Show of={of}>{() => null}</Show>
      <ul class="rows entries">
        {rows.map((row, at) => (
          <li key={row.key}>{children(row, rows[at + 1])}</li>
        ))}
      </ul>
      {page && <Listing name="more" count={page.items.length} hasMore={page.has_more} empty={empty} />}
    </>
  );
}
