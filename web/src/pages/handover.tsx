import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, useRead } from "../api";
import type { PacketView, RecentSession } from "../api.gen";
import { when } from "../format";
import { Button, Choice, type Column, PagedTable, Panel, pageOf, Show, useDoing, Verbatim } from "../parts";
import { current, go, link, type Place } from "../place";

const AGENTS = ["claude", "codex", "opencode", "grok", "gemini", "copilot"];

function open(place: Place): string {
  return link({ project: current().project, page: "handover", ...place });
}

const SESSIONS: Column<RecentSession>[] = [
  {
    heading: "Session",
    cell: ({ agent, id }) => (
      <a href={open({ agent, session: id })}>
        {agent} {id.slice(0, 13)}
      </a>
    ),
  },
  { heading: "Objective", cell: (one) => one.objective || "–", kind: "wide" },
  { heading: "Last activity", cell: (one) => when(one.last_at) },
];

function Status({ packet }: { packet: PacketView }): JSX.Element {
  const doing = useDoing();
  const cancel = (): Promise<boolean> => doing.run(act("handover/cancel", { id: packet.id }));
  return (
    <>
      {packet.status}{" "}
      {packet.status === "waiting" && <Button label="Cancel" disabled={doing.isBusy} onClick={cancel} />}
      {doing.outcome}
    </>
  );
}

const PACKETS: Column<PacketView>[] = [
  {
    heading: "Packet",
    cell: ({ id }) => (
      <a class="mono" href={open({ packet: id })}>
        {id.slice(0, 12)}
      </a>
    ),
  },
  { heading: "Objective", cell: (one) => one.problem ?? one.objective, kind: "wide" },
  { heading: "From", cell: (one) => one.from },
  { heading: "To", cell: (one) => one.to },
  { heading: "Made", cell: (one) => (Date.parse(one.created_at) ? when(one.created_at) : "unknown") },
  { heading: "Status", cell: (one) => <Status packet={one} /> },
];

function Preview({ agent, session }: { agent: string; session: string }): JSX.Element {
  const { to = agent === "claude" ? "codex" : "claude" } = current();
  const [preview, doing] = [useRead("handover/preview", { agent, session, to }, ["events"]), useDoing()];
  const save = async (): Promise<void> =>
    location.assign(open({ packet: await act("handover/export", { agent, session, to }) }));
  const tools = (
    <>
      <Choice
        label="Hand over to"
        value={to}
        options={AGENTS.map((name) => [name, `To ${name}`])}
        onChange={(name) => go({ to: name })}
      />
      <Button label="Export" disabled={doing.isBusy} onClick={() => doing.run(save())} />
    </>
  );
  return (
    <Panel title="Preview" tools={tools}>
      {doing.outcome}
      <Show of={preview}>{(text) => <Verbatim text={text} />}</Show>
    </Panel>
  );
}

function Packet({ id }: { id: string }): JSX.Element {
  const [packet, doing, [allowsDrift, allowDrift]] = [
    useRead("handover/packet", { id }, []),
    useDoing(),
    useState(false),
  ];
  const [others, setOthers] = useState<string[]>([]);
  const importIt = async (): Promise<void> => setOthers(await act("handover/import", { id, allow_drift: allowsDrift }));
  const done = "Imported. The receiving agent's next session here starts with it, once.";
  const tools = (
    <>
      <label class="check">
        <input type="checkbox" onChange={(event) => allowDrift(event.currentTarget.checked)} />
        Allow drift
      </label>
      <Button label="Import" disabled={doing.isBusy} onClick={() => doing.run(importIt(), done)} />
    </>
  );
  return (
    <Panel title="Packet" tools={tools}>
      {doing.outcome}
      {others.map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      <Show of={packet}>{(text) => <Verbatim text={text} />}</Show>
    </Panel>
  );
}

export function Handover(): JSX.Element {
  const { agent, session, packet } = current();
  const sessions = useRead("handover/sessions", { page: pageOf("more") }, ["events", "usage"]);
  const packets = useRead("handover/packets", { page: pageOf("older") }, ["files", "events"]);
  return (
    <>
      {agent && session && <Preview key={session} agent={agent} session={session} />}
      {packet && <Packet key={packet} id={packet} />}
      <Panel title="Packets">
        <Show of={packets}>
          {(page) => (
            <PagedTable
              name="older"
              page={page}
              columns={PACKETS}
              empty="No packet has been exported. Pick a session below to preview one."
            />
          )}
        </Show>
      </Panel>
      <Panel title="Sessions">
        <Show of={sessions}>
          {(page) => (
            <PagedTable
              name="more"
              page={page}
              columns={SESSIONS}
              empty="No session has run here yet. Start an agent in this project."
            />
          )}
        </Show>
      </Panel>
    </>
  );
}
