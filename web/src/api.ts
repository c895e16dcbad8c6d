// Calling the daemon, and reading again when it says that something has changed.
import { useEffect, useState } from "preact/hooks";
import type { Acts, Reads, Topic } from "./api.gen";
import { Disconnected, noteConnection } from "./connection";
import { current } from "./place";
import { token } from "./token";

const RETRY_MS = 1000;
const POLL_MS = 15_000;
const QUICK_POLL_MS = 2000;
/** These are about no one project, and so still answer when the link's project has gone. */
const OF_NO_PROJECT = ["access", "access/renew", "projects", "switch"];

/** After an action or a reconnection, anything may have changed. */
type News = Topic[] | "anything";

/** Is told what has changed, and resolves once it has read what it needs. */
type Reader = (news: News) => Promise<void>;
const readers = new Set<Reader>();

export interface Loaded<T> {
  value?: T;
  error?: string;
  /** The last read got no answer. The page as a whole says why. */
  isCutOff?: boolean;
}

function failAsUnanswered(): never {
  noteConnection("away");
  throw new Disconnected("The daemon gave no answer to that, so it may not have been done.");
}

/** A POST if it has a body, and otherwise a GET. */
async function send(name: string, query: object, body?: object): Promise<Response> {
  const project = OF_NO_PROJECT.includes(name) ? undefined : current().project;
  const given = Object.entries({ project, ...query }).filter(([, value]) => value);
  try {
    return await fetch(`/api/${name}?${new URLSearchParams(given as [string, string][])}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
  } catch {
    return failAsUnanswered();
  }
}

/** Only a plain word gets a capital, because an error may also start with a file's name. */
function asSentence(error: string): string {
  return error.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}

async function call<T>(name: string, query: object, body?: object): Promise<T> {
  const response = await send(name, query, body);
  if (response.status === 401) {
    noteConnection("revoked");
    throw new Disconnected("That was not done, because this link no longer works.");
  }
  if (!response.ok) {
    noteConnection("answering");
    const refusal = await response.json().catch(() => ({ error: `The daemon refused that (${response.statusText}).` }));
    throw new Error(asSentence(refusal.error));
  }
  // The daemon may go away in the middle of its answer.
  const answer = await response.json().catch(failAsUnanswered);
  noteConnection("answering");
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

/** Has every open read that follows `news` made again. */
export async function announce(news: News): Promise<void> {
  await Promise.all([...readers].map((reader) => reader(news)));
}

/** Reads one route, once. */
export function readNow<N extends keyof Reads>(name: N, input: Reads[N][0]): Promise<Reads[N][1]> {
  return call(name, input);
}

/** Resolves once the page shows what the action did. */
export async function act<N extends keyof Acts>(name: N, input: Acts[N][0]): Promise<Acts[N][1]> {
  const answer = await call<Acts[N][1]>(name, {}, input);
  await announce("anything");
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
  const key = JSON.stringify([name, input, OF_NO_PROJECT.includes(name) || current().project]);
  useEffect(() => {
    let isWanted = true;
    const read = oneAtATime(async () => {
      if (!isWanted) return;
      try {
        const value = await readNow(name, input);
        if (isWanted) setLoaded({ key, value });
      } catch (failure) {
        const trouble = failure instanceof Disconnected ? { isCutOff: true } : { error: (failure as Error).message };
        if (isWanted) setLoaded((last) => ({ key, value: last.key === key ? last.value : undefined, ...trouble }));
      }
    });
    const reader: Reader = async (news) => {
      if (news === "anything" || news.some((topic) => topics.includes(topic))) await read();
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

/** For a wait whose end nothing may announce. While it lasts, what follows `topic` is read again and again. */
export function useQuickPolling(topic: Topic, isWaiting: boolean): void {
  useEffect(() => {
    if (!isWaiting) return;
    const timer = setInterval(() => announce([topic]), QUICK_POLL_MS);
    return () => clearInterval(timer);
  }, [topic, isWaiting]);
}

/** Keeps the WebSocket open, across restarts of the daemon. Returns whether it is, once that is known. */
export function useLive(project: string | undefined): boolean | undefined {
  const [isLive, setLive] = useState<boolean>();
  useEffect(() => {
    let socket: WebSocket;
    let timer: number | undefined;
    const connect = (): void => {
      const query = project ? `?${new URLSearchParams({ project })}` : "";
      socket = new WebSocket(`ws://${location.host}/api/live${query}`, ["wolfd", token()]);
      socket.onmessage = (message) => announce(JSON.parse(message.data));
      socket.onopen = () => {
        setLive(true);
        announce("anything");
      };
      socket.onclose = () => {
        setLive(false);
        timer = setTimeout(connect, RETRY_MS);
        // A browser is not told why a socket closed. This call finds out, and its failure is noted like any other.
        call("access", {}).catch(() => {});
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
