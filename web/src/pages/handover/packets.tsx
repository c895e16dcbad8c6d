// The packets, what has become of each, and importing or cancelling one.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { act, useRead } from "../../api";
import type { PacketState, PacketStatus, PacketView } from "../../api.gen";
import { when, words } from "../../format";
import {
  Button,
  type Column,
  Note,
  PagedTable,
  Panel,
  revealOpened,
  Show,
  unlessFailed,
  useDoing,
  Verbatim,
  windowOf,
} from "../../parts";
import { open } from "./links";
import { Hindrances, Outlook, type Receivers, warning } from "./reception";

const MEANINGS: Record<PacketStatus, string> = {
  exported: "It is saved, and no agent gets it until it is imported.",
  waiting: "It waits for up to a week after its import.",
  delivered: "A session has received it.",
  cancelled: "It was withdrawn while it waited.",
  replaced: "A later packet of the same session took its place.",
  expired: "No session took it within a week.",
};

function made({ created_at }: PacketView): string {
  return Date.parse(created_at) ? when(created_at) : "unknown";
}

/** The agents that it waits for, or else the one that it was made for. */
function agentsOf({ to, waits_for }: PacketView): string[] {
  return waits_for.length ? [...new Set(waits_for.map((one) => one.agent))] : [to];
}

function StatusCell({ packet, receivers }: { packet: PacketView; receivers: Receivers }): JSX.Element {
  const doing = useDoing();
  if (packet.status !== "waiting") return <>{packet.status}</>;
  const cancel = (): Promise<boolean> => doing.run(act("handover/cancel", { id: packet.id }));
  return (
    <>
      waiting <Button label="Cancel" disabled={doing.isBusy} onClick={cancel} />
      {agentsOf(packet).map((agent) => (
        <small key={agent}>{warning(receivers, agent)}</small>
      ))}
      {doing.outcome}
    </>
  );
}

function columns(receivers: Receivers): Column<PacketView>[] {
  return [
    {
      heading: "Packet",
      cell: ({ id }) => (
        <a class="mono" href={open({ packet: id })} onClick={revealOpened}>
          {id.slice(0, 12)}
        </a>
      ),
      sortName: "id",
    },
    {
      heading: "Objective",
      cell: ({ objective, problem }) => (
        <>
          {objective || (!problem && "–")}
          {problem && <small>{problem}</small>}
        </>
      ),
      kind: "wide",
      sortName: "objective",
    },
    { heading: "From", cell: (one) => one.from || "–", sortName: "from" },
    { heading: "To", cell: (one) => agentsOf(one).join(", ") || "–", sortName: "to" },
    { heading: "Made", cell: made, kind: "time", sortName: "created_at" },
    { heading: "Status", cell: (one) => <StatusCell packet={one} receivers={receivers} />, sortName: "status" },
  ];
}

export function Packets({ receivers }: { receivers: Receivers }): JSX.Element {
  const packets = useRead("handover/packets", windowOf("older"), ["files", "events"]);
  return (
    <Panel title="Packets">
      <Show of={packets}>
        {(page) => (
          <PagedTable
            name="older"
            page={page}
            columns={columns(receivers)}
            rowKey={(one) => one.id}
            empty="This worktree has no packet. Open a session to preview and export one."
          />
        )}
      </Show>
    </Panel>
  );
}

function Actions({ packet: { id, status, problem } }: { packet: PacketState }): JSX.Element {
  const doing = useDoing();
  const [allowsDrift, allowDrift] = useState(false);
  /** What the import here said of the other packets. It holds only for as long as this one waits. */
  const [others, setOthers] = useState<string[]>();
  const isWaiting = status === "waiting";
  useEffect(() => {
    if (!isWaiting) setOthers(undefined);
  }, [isWaiting]);
  const importIt = async (): Promise<void> => setOthers(await act("handover/import", { id, allow_drift: allowsDrift }));
  const cancel = (): Promise<unknown> => act("handover/cancel", { id });
  return (
    <>
      {(isWaiting || !problem) && (
        <div class="actions">
          {/* One button for both, so that it keeps the focus. */}
          <Button
            label={isWaiting ? "Cancel packet" : "Import"}
            disabled={doing.isBusy}
            onClick={() => doing.run<unknown>(isWaiting ? cancel() : importIt())}
          />
          {!isWaiting && (
            <label class="check">
              <input
                type="checkbox"
                checked={allowsDrift}
                onChange={(event) => allowDrift(event.currentTarget.checked)}
              />
              Allow drift
            </label>
          )}
        </div>
      )}
      {doing.outcome}
      {isWaiting && others && <Note text={["Imported.", ...others].join(" ")} kind="done" />}
    </>
  );
}

function Details({ packet, receivers }: { packet: PacketState; receivers: Receivers }): JSX.Element {
  const { id, status, problem, drift, text, from, to, waits_for } = packet;
  const mayBeImported = status !== "waiting" && !problem;
  return (
    <>
      <div>
        <p>
          <strong>{words(status)}.</strong> {MEANINGS[status]}
        </p>
        <small>
          {id.slice(0, 12)}
          {from && ` · from ${from} for ${to} · made ${made(packet)}`}
        </small>
      </div>
      {waits_for.map((one) => (
        <Outlook key={`${one.agent} ${one.session}`} receivers={receivers} to={one} />
      ))}
      {problem && <Note text={`It cannot be imported: ${problem}.`} kind="problem" />}
      {mayBeImported && <Hindrances receivers={receivers} agent={to} />}
      {mayBeImported && drift.length > 0 && (
        <Note
          text={`Since the export, ${drift.join(" and ")}. Export it again, or allow drift to import it as it is.`}
        />
      )}
      <Actions packet={packet} />
      {text !== null && <Verbatim text={text} />}
    </>
  );
}

export function Packet({ id, receivers }: { id: string; receivers: Receivers }): JSX.Element {
  const packet = useRead("handover/status", { id }, ["files", "events", "index"], true);
  return (
    <Panel title="Packet" tools={<a href={open({})}>Close</a>}>
      <Show of={unlessFailed(packet)}>{(value) => <Details packet={value} receivers={receivers} />}</Show>
    </Panel>
  );
}
