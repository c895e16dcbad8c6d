// Calling the daemon, and reading again when it says that something has changed.
import { useEffect, useState } from "preact/hooks";
import type { Acts, Reads, Topic } from "./api.gen";
import { current, token } from "./place";

const RETRY_MS = 1000;
const POLL_MS = 15_000;
const ALL: Topic[] = ["events", "usage", "index", "files"];

/** Is told what has changed, and resolves once it has read what it needs. */
type Reader = (topics: Topic[]) => Promise<void>;
const readers = new Set<Reader>();

export interface Loaded<T> {
  value?: T;
  error?: string;
}

/** A POST if it has a body, and otherwise a GET. */
async function send(name: string, query: object, body?: object): Promise<Response> {
  const given = Object.entries({ project: current().project, ...query }).filter(([, value]) => value);
  try {
    return await fetch(`/api/${name}?${new URLSearchParams(given as [string, string][])}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
  } catch {
    throw new Error("The daemon does not answer. `wolfctl daemon start` starts it.");
  }
}

/** Only a plain word gets a capital, because an error may also start with a file's name. */
function asSentence(error: string): string {
  return error.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}

async function call<T>(name: string, query: object, body?: object): Promise<T> {
  const response = await send(name, query, body);
  const answer = await response.json().catch(() => ({ error: `The daemon refused that (${response.statusText}).` }));
  if (!response.ok) throw new Error(asSentence(answer.error));
  return answer;
}

/** Calls never overlap: all that come during a run make one more run after it, and resolve when that ends. */
function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let latest = Promise.resolve();
  let isDue = false;
  return () => {
    if (isDue) return latest;
    isDue = true;
    latest = latest.then(() => {
      isDue = false;
      return work();
    });
    return latest;
  };
}

async function announce(topics: Topic[]): Promise<void> {
  await Promise.all([...readers].map((reader) => reader(topics)));
}

/** Resolves once the page shows what the action did. */
export async function act<N extends keyof Acts>(name: N, input: Acts[N][0]): Promise<Acts[N][1]> {
  const answer = await call<Acts[N][1]>(name, {}, input);
  await announce(ALL);
  return answer;
}

/** Reads one route, and again on a change of `topics`. Reads never overlap, and a failure keeps the last value. */
export function useRead<N extends keyof Reads>(
  name: N,
  input: Reads[N][0],
  topics: Topic[],
  polls = false,
): Loaded<Reads[N][1]> {
  const [loaded, setLoaded] = useState<Loaded<Reads[N][1]> & { key?: string }>({});
  const key = JSON.stringify([name, input, current().project]);
  useEffect(() => {
    let isWanted = true;
    const read = oneAtATime(async () => {
      if (!isWanted) return;
      try {
        const value = await call<Reads[N][1]>(name, input);
        if (isWanted) setLoaded({ key, value });
      } catch (failure) {
        const error = (failure as Error).message;
        if (isWanted) setLoaded((last) => ({ key, value: last.key === key ? last.value : undefined, error }));
      }
    });
    const reader: Reader = async (changed) => {
      if (changed.some((topic) => topics.includes(topic))) await read();
    };
    const timer = polls ? setInterval(read, POLL_MS) : undefined;
    readers.add(reader);
    read();
    return () => {
      isWanted = false;
      clearInterval(timer);
      readers.delete(reader);
    };
  }, [key]);
  return loaded.key === key ? loaded : {};
}

/** Keeps the WebSocket open, across restarts of the daemon. Returns whether it is. */
export function useLive(project: string | undefined): boolean {
  const [isLive, setLive] = useState(true);
  useEffect(() => {
    let socket: WebSocket;
    let timer: number | undefined;
    const connect = (): void => {
      const query = project ? `?${new URLSearchParams({ project })}` : "";
      socket = new WebSocket(`ws://${location.host}/api/live${query}`, ["wolfd", token()]);
      socket.onmessage = (message) => announce(JSON.parse(message.data));
      socket.onopen = () => {
        setLive(true);
        announce(ALL);
      };
      socket.onclose = () => {
        setLive(false);
        timer = setTimeout(connect, RETRY_MS);
      };
    };
    connect();
    return () => {
      clearTimeout(timer);
      socket.onclose = null;
      // Closing one that is still connecting is an error.
      if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
      else socket.close();
    };
  }, [project]);
  return isLive;
}
