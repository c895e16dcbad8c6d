// The details of one row, which open above its list.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Loaded } from "../api";
import "./opened.css";

/** Also for the link that opens them, since following a link to where the page already is changes nothing. */
export function revealOpened(): void {
  const panel = document.querySelector<HTMLElement>(".opened > section");
  if (!panel) return;
  panel.tabIndex = -1;
  panel.focus({ preventScroll: true });
  panel.scrollIntoView({ block: "start" });
}

/** Its first panel comes into view and takes the focus. Give it a `key`, so that it does for each new row. */
export function Opened({ children }: { children: ComponentChildren }): JSX.Element {
  useLayoutEffect(revealOpened, []);
  return <div class="opened">{children}</div>;
}

/** For a thing that may have gone, whose last value must then not be shown. */
export function unlessFailed<T>(loaded: Loaded<T>): Loaded<T> {
  return loaded.error ? { error: loaded.error } : loaded;
}
