// Calling the daemon, and reading again when it says that something has changed.
import { useEffect, useState } from "preact/hooks";
import type { Acts, Reads, Topic } from "./api.gen";
import { current, token } from "./place";

const RETRY_MS = 1000;
const POLL_MS = 15_000;
const ALL: Topic[] = ["events", "usage", "index", "files"];
const changes = new EventTarget();

export interface Loaded<T> {
  value?: T;
  error?: string;
}

async function call<T>(name: string, query: object, body?: object): Promise<T> {
  const pairs = Object.entries({ project: current().project, ...query }).filter(([, value]) => value);
  const response = await fetch(`/api/${name}?${new URLSearchParams(pairs as [string, string][])}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("The daemon does not answer. `wolfctl daemon start` starts it.")));
  const answer = await response.json().catch(() => ({ error: `The daemon refused that (${response.statusText}).` }));
  if (!response.ok) throw new Error(answer.error.replace(/^[a-z](?=[a-z]* )/, (first: string) => first.toUpperCase()));
  return answer;
}

function announce(topics: Topic[]): void {
  changes.dispatchEvent(new CustomEvent("change", { detail: topics }));
}

export async function act<N extends keyof Acts>(name: N, input: Acts[N][0]): Promise<Acts[N][1]> {
  const answer = await call<Acts[N][1]>(name, {}, input);
  announce(ALL);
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
    let [isWanted, isReading, isBehind] = [true, false, false];
    const read = async (): Promise<void> => {
      isBehind = isReading;
      if (isReading || !isWanted) return;
      isReading = true;
      await call<Reads[N][1]>(name, input).then(
        (value) => isWanted && setLoaded({ key, value }),
        (error: Error) =>
          isWanted &&
          setLoaded((last) => ({ key, value: last.key === key ? last.value : undefined, error: error.message })),
      );
      isReading = false;
      if (isBehind) read();
    };
    const listen = (event: Event): void => {
      if ((event as CustomEvent<Topic[]>).detail.some((topic) => topics.includes(topic))) read();
    };
    const timer = polls ? setInterval(read, POLL_MS) : undefined;
    changes.addEventListener("change", listen);
    read();
    return () => {
      isWanted = false;
      clearInterval(timer);
      changes.removeEventListener("change", listen);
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
