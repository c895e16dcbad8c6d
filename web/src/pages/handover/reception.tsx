// What stands between a packet and the agent that it is for.
import type { JSX } from "preact";
import type { AgentReception, Receiver } from "../../api.gen";
import { Note, Prose } from "../../parts";

/** Absent until it is known. */
export type Receivers = AgentReception[] | undefined;

function receptionOf(receivers: Receivers, agent: string): AgentReception | undefined {
  return receivers?.find((one) => one.agent === agent);
}

/** A few words for a list. Nothing, if the packet is expected to arrive. */
export function warning(receivers: Receivers, agent: string): string | undefined {
  const reception = receptionOf(receivers, agent);
  if (reception?.obstacles.length) return `cannot reach ${agent} yet`;
  if (reception?.doubts.length) return `may not reach ${agent}`;
  return undefined;
}

function hindrances(receivers: Receivers, agent: string): string | undefined {
  const [reception, verdict] = [receptionOf(receivers, agent), warning(receivers, agent)];
  if (!reception || !verdict) return undefined;
  const causes = [...reception.obstacles, ...reception.doubts].join(" ");
  return `A packet ${verdict}. ${causes} Or paste the packet's text into ${agent} yourself.`;
}

/** For a packet that has yet to be imported. */
export function Hindrances({ receivers, agent }: { receivers: Receivers; agent: string }): JSX.Element | null {
  const text = hindrances(receivers, agent);
  return text ? (
    <p class="note warn">
      <Prose text={text} />
    </p>
  ) : null;
}

/** For a packet that waits. */
export function Outlook({ receivers, to }: { receivers: Receivers; to: Receiver }): JSX.Element | null {
  if (!receptionOf(receivers, to.agent)) return null;
  const text = hindrances(receivers, to.agent);
  if (text) return <Note text={text} kind="problem" />;
  const session = to.session ? `Session ${to.session} of ${to.agent}` : `The next ${to.agent} session in this worktree`;
  return <p>{session} gets it, once.</p>;
}
