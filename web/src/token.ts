// The tab's token. It is kept out of the address and out of lasting storage, so a new tab asks the open ones for it.
import { current, near } from "./place";

/** How long a tab without a token waits for another's, before it says that it has none. */
const PATIENCE_MS = 2000;

interface Question {
  id: string;
  /** The project that the asking tab is to open. Empty for none. */
  wanted: string;
}

interface Offer {
  /** Every tab hears every offer, so it names the question that it answers. */
  answers: string;
  token: string;
  mayReview: boolean;
}

type Message = MessageEvent<Question | Offer>;

const tabs = new BroadcastChannel("token");

export function token(): string {
  return sessionStorage.getItem("token") ?? "";
}

export function keepToken(latest: string): void {
  sessionStorage.setItem("token", latest);
}

/**
 * Moves a token out of the address, so that a copied link does not carry it. Without one, it asks the other tabs.
 * `onBorrowed` is called for each token that is taken from them, which may be long after this has resolved.
 */
export async function findToken(onBorrowed: () => void): Promise<void> {
  const given = current().token;
  if (given) {
    keepToken(given);
    history.replaceState(null, "", near({ token: undefined }));
  } else if (!token()) {
    await askOtherTabs(onBorrowed);
  }
}

/** The first offer is taken, however late. Only a token that may review replaces it. */
function askOtherTabs(onBorrowed: () => void): Promise<void> {
  const question: Question = { id: crypto.randomUUID(), wanted: current().project ?? "" };
  let taken: Offer | undefined;
  return new Promise((resolve) => {
    tabs.addEventListener("message", ({ data: offer }: Message) => {
      if (!("answers" in offer) || offer.answers !== question.id) return;
      const isBetter = !taken || (offer.mayReview && !taken.mayReview);
      if (!isBetter) return;
      taken = offer;
      keepToken(offer.token);
      onBorrowed();
      resolve();
    });
    tabs.postMessage(question);
    setTimeout(resolve, PATIENCE_MS);
  });
}

/** `opens` says whether this tab's token would work for a project. */
export function lendToken(mayReview: boolean, opens: (project: string) => boolean): void {
  tabs.onmessage = ({ data: question }: Message) => {
    if (!("wanted" in question) || !opens(question.wanted)) return;
    tabs.postMessage({ answers: question.id, token: token(), mayReview } satisfies Offer);
  };
}
