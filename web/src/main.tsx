import { type JSX, render } from "preact";
import { act, announce, useRead } from "./api";
import { useConnection } from "./connection";
import { Note } from "./parts";
import { current, near, usePlace } from "./place";
import { Site } from "./site";
import { findToken, keepToken } from "./token";
import "./style.css";

const CANNOT_OPEN = {
  answering: undefined,
  away: "The daemon does not answer. `wolfctl daemon start` starts it.",
  revoked: "This tab has no token that works. Run `wolfctl dashboard` for a link that has one.",
};

function App(): JSX.Element {
  usePlace();
  const granted = useRead("access", {}, ["events", "files"], true);
  const connection = useConnection();
  if (granted.value) return <Site granted={granted.value} />;
  const problem = granted.error ?? CANNOT_OPEN[connection];
  return (
    <main class="alone">
      {problem && <h1>wolfd</h1>}
      <Note text={problem} kind="problem" />
    </main>
  );
}

/** This link was on a command line, where others could read its token. */
async function swapToken(): Promise<void> {
  history.replaceState(null, "", near({ once: undefined }));
  try {
    keepToken(await act("access/renew", {}));
  } catch {
    // The first read fails in the same way, and shows why.
  }
}

await findToken(() => announce("anything"));
if (current().once) await swapToken();
render(<App />, document.body);
