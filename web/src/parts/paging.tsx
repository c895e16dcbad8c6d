// Lists that the daemon gives one page at a time.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { current, near } from "../place";
import { Note } from "./layout";

/** The page of a list, which the link holds under the list's name. */
export function pageOf(name: string): number {
  const page = Number(current()[name]);
  return Number.isInteger(page) && page > 0 ? page : 0;
}

function linkToPage(name: string, page: number): string {
  return near({ [name]: page > 0 ? String(page) : undefined });
}

function Pager({ name, hasMore }: { name: string; hasMore: boolean }): JSX.Element | null {
  const page = pageOf(name);
  return page > 0 || hasMore ? (
    <div class="pager">
      {page > 0 && <a href={linkToPage(name, page - 1)}>Previous</a>}
      <span>Page {page + 1}</span>
      {hasMore && <a href={linkToPage(name, page + 1)}>Next</a>}
    </div>
  ) : null;
}

interface ListingProps {
  name: string;
  /** How many items this page shows. */
  count: number;
  hasMore: boolean;
  /** What to say if the whole list is empty. */
  empty: string;
  children?: ComponentChildren;
}

/** A page that has just lost its last item gives way to the one before. A link past the end leads to the first. */
export function Listing({ name, count, hasMore, empty, children }: ListingProps): JSX.Element | null {
  const page = pageOf(name);
  const isPastTheEnd = count === 0 && page > 0;
  const hadItems = useRef(false);
  if (count > 0) hadItems.current = true;
  useEffect(() => {
    if (isPastTheEnd) location.replace(linkToPage(name, hadItems.current ? page - 1 : 0));
  }, [isPastTheEnd, page]);
  if (isPastTheEnd) return null;
  if (count === 0) return <Note text={empty} />;
  return (
    <>
      {children}
      <Pager name={name} hasMore={hasMore} />
    </>
  );
}
