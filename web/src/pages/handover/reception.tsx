// What stands between a packet and the agent that it is for.
import type { JSX } from "preact";
import type { AgentReception, Receiver } from "../../api.gen";
import { Note } from "../../parts";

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

export function Hindrances({ receivers, agent }: { receivers: Receivers; agent: string }): JSX.Element | null {
  const [reception, verdict] = [receptionOf(receivers, agent), warning(receivers, agent)];
  if (!reception || !verdict) return null;
  const causes = [...reception.obstacles, ...reception.doubts].join(" ");
  return (
    <Note text={`A packet ${verdict}. ${causes} Or paste the packet's text into ${agent} yourself.`} kind="problem" />
  );
}

/** For a packet that waits. */
export function Outlook({ receivers, to }: { receivers: Receivers; to: Receiver }): JSX.Element | null {
  if (!receptionOf(receivers, to.agent)) return null;
  if (warning(receivers, to.agent)) return <Hindrances receivers={receivers} agent={to.agent} />;
  const session = to.session ? `Session ${to.session} of ${to.agent}` : `The next ${to.agent} session in this worktree`;
  return <p>{session} gets it, once.</p>;
}
