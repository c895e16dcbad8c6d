// Where the page is, kept in the URL's fragment so that every link survives a reload.
import { useEffect, useState } from "preact/hooks";
import { mayLeave } from "./leaving";

export type Place = Record<string, string | undefined>;

export function current(): Place {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function link(place: Place): string {
  return `#${new URLSearchParams(Object.entries(place).filter((pair): pair is [string, string] => Boolean(pair[1])))}`;
}

/** This place, with some things changed. */
export function near(changes: Place): string {
  return link({ ...current(), ...changes });
}

export function go(changes: Place): void {
  location.hash = near(changes);
}

export function usePlace(): Place {
  const [, redraw] = useState<string>();
  useEffect(() => {
    const follow = (move: HashChangeEvent): void => {
      if (current().token) location.reload();
      else if (mayLeave(move)) redraw(location.hash);
      else history.pushState(null, "", move.oldURL);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return current();
}
