// The tab's token. It is kept out of the address and out of lasting storage, so a new tab asks the open ones for it.
import { current, near } from "./place";

/** How long a tab without a token waits for another's. */
const PATIENCE_MS = 2000;

interface Message {
  /** The project that the asking tab is to open. Empty for none. */
  wanted?: string;
  token?: string;
}

const tabs = new BroadcastChannel("token");

export function token(): string {
  return sessionStorage.getItem("token") ?? "";
}

export function keepToken(latest: string): void {
  sessionStorage.setItem("token", latest);
}

/** Moves a token out of the address, so that a copied link does not carry it. Without one, it asks the other tabs. */
export async function findToken(): Promise<void> {
  const given = current().token;
  if (given) {
    keepToken(given);
    history.replaceState(null, "", near({ token: undefined }));
  } else if (!token()) {
    keepToken(await askOtherTabs());
  }
}

function askOtherTabs(): Promise<string> {
  return new Promise((resolve) => {
    tabs.onmessage = ({ data }: MessageEvent<Message>) => data.token && resolve(data.token);
    tabs.postMessage({ wanted: current().project ?? "" } satisfies Message);
    setTimeout(() => resolve(""), PATIENCE_MS);
  });
}

/** `opens` says whether this tab's token would work for a project. */
export function lendToken(opens: (project: string) => boolean): void {
  tabs.onmessage = ({ data }: MessageEvent<Message>) => {
    if (data.wanted !== undefined && opens(data.wanted)) tabs.postMessage({ token: token() } satisfies Message);
  };
}
