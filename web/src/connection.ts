// Whether the daemon can be reached with this tab's token. Every call reports to it, and the page says it once.
import { useEffect, useState } from "preact/hooks";

export type Connection = "answering" | "away" | "revoked";

let connection: Connection = "answering";
const watchers = new Set<(connection: Connection) => void>();

/** A call that failed for want of a connection, and not for what it asked. */
export class Disconnected extends Error {}

export function noteConnection(latest: Connection): void {
  connection = latest;
  for (const watcher of watchers) watcher(latest);
}

export function useConnection(): Connection {
  const [shown, setShown] = useState(connection);
  useEffect(() => {
    watchers.add(setShown);
    setShown(connection);
    return () => void watchers.delete(setShown);
  }, []);
  return shown;
}
