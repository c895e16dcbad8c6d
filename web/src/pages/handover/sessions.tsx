// The sessions that can be handed over, and the preview of one.
import type { JSX } from "preact";
import { act, useRead } from "../../api";
import type { RecentSession } from "../../api.gen";
import { when } from "../../format";
import {
  Button,
  Choice,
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
import { current, go } from "../../place";
import { open } from "./links";
import { Hindrances, type Receivers } from "./reception";

const SESSIONS: Column<RecentSession>[] = [
  {
    heading: "Session",
    cell: ({ agent, id }) => (
      <a href={open({ agent, session: id })} onClick={revealOpened}>
        {agent} {id.slice(0, 13)}
      </a>
    ),
    sortName: "session",
  },
  { heading: "Objective", cell: (one) => one.objective || "–", kind: "wide", sortName: "objective" },
  { heading: "Status", cell: (one) => one.status, sortName: "status" },
  { heading: "Last activity", cell: (one) => when(one.last_at), kind: "time", sortName: "last_at" },
];

export function Sessions(): JSX.Element {
  const sessions = useRead("handover/sessions", windowOf("more"), ["events", "usage"], true);
  return (
    <Panel title="Sessions">
      <Show of={sessions}>
        {(page) => (
          <PagedTable
            name="more"
            page={page}
            columns={SESSIONS}
            empty="No session of this worktree has anything to hand over. Start an agent here, and give it a task."
          />
        )}
      </Show>
      <Note text="Sessions of other worktrees are left out, as are those of which nothing but usage is kept." />
    </Panel>
  );
}

interface PreviewProps {
  agent: string;
  session: string;
  receivers: Receivers;
}

export function Preview({ agent, session, receivers }: PreviewProps): JSX.Element {
  const { to = agent === "claude" ? "codex" : "claude" } = current();
  const preview = useRead("handover/preview", { agent, session, to }, ["events", "usage", "index"]);
  const doing = useDoing();
  const save = async (): Promise<void> =>
    location.assign(open({ packet: await act("handover/export", { agent, session, to }) }));
  const tools = (
    <>
      <Choice
        label="Hand over to"
        value={to}
        options={(receivers?.map((one) => one.agent) ?? [to]).map((name) => [name, `To ${name}`])}
        onChange={(name) => go({ to: name })}
      />
      <Button label="Export" disabled={doing.isBusy} onClick={() => doing.run(save())} />
      <a href={open({})}>Close</a>
    </>
  );
  return (
    <Panel title="Preview" tools={tools}>
      {doing.outcome}
      <Note text={`Export saves this text as a packet. Importing that packet then queues it for ${to}.`} />
      <Hindrances receivers={receivers} agent={to} />
      <Show of={unlessFailed(preview)}>{(text) => <Verbatim text={text} />}</Show>
    </Panel>
  );
}
