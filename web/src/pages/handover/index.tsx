import type { JSX } from "preact";
import { useRead } from "../../api";
import { Opened } from "../../parts";
import { current } from "../../place";
import { Packet, Packets } from "./packets";
import { Preview, Sessions } from "./sessions";

export function Handover(): JSX.Element {
  const { agent, session, packet } = current();
  // A pause may end by the clock, which changes no file.
  const receivers = useRead("reception", {}, ["events", "files"], true).value?.agents;
  return (
    <>
      {agent && session && (
        <Opened key={`${agent} ${session}`}>
          <Preview agent={agent} session={session} receivers={receivers} />
        </Opened>
      )}
      {packet && (
        <Opened key={packet}>
          <Packet id={packet} receivers={receivers} />
        </Opened>
      )}
      <Packets receivers={receivers} />
      <Sessions />
    </>
  );
}
