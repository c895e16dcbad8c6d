// The sessions of memory.md, and their archives.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, useRead } from "../../api";
import type { Block } from "../../api.gen";
import { counted } from "../../format";
import {
  Button,
  Conflict,
  type DraftRow,
  Form,
  Note,
  Panel,
  pageOf,
  type Typed,
  useDoing,
  useEditor,
  versionToReplace,
} from "../../parts";
import { Adding, Line, Lines } from "./editing";
import { Entries } from "./entries";

const MOST_DAYS = 65_535;
const NOTHING_LOGGED = "Nothing is logged yet. A session's edits appear here when its turn ends.";
const WHAT_STAYS = "The latest session, active ones and those that hold `<!-- pin -->` always stay.";

/** A block's table rows and hand-written lines, without the table's own scaffolding. */
function lines(body: string): string[] {
  const said = body.split(/\r?\n/).filter((line) => !/^\s*(<!--.*-->|\| *Time *\|.*|[-|: ]*)\s*$/.test(line));
  const cells = (row: string): string[] =>
    row
      .split(/(?<!\\)\|/)
      .map((cell) => cell.trim().replaceAll("\\|", "|"))
      .filter((cell) => !/^(—|~\d+( tok)?)?$/.test(cell));
  return said.map((line) => (line.startsWith("|") ? cells(line).join(" · ") : line));
}

function Said({ lines }: { lines: string[] }): JSX.Element {
  return <small class="lines">{lines.join("\n")}</small>;
}

function ArchivedSession({ block, id }: { block: Block; id: string }): JSX.Element {
  const doing = useDoing();
  const [isShown, setShown] = useState(false);
  return (
    <>
      <div class="body">
        <span class="strong">{block.heading}</span> <span class="tag">archived</span>
        <Said lines={lines(block.body).filter((line) => !line.includes(id))} />
        {block.archived_body === null ? (
          <small>It cannot be restored: {block.archive_problem}.</small>
        ) : (
          <details onToggle={(event) => setShown(event.currentTarget.open)}>
            <summary>What it holds</summary>
            {isShown && <Said lines={lines(block.archived_body)} />}
          </details>
        )}
      </div>
      <div class="actions">
        <Button
          label="Restore"
          disabled={block.archived_body === null}
          onClick={() => doing.run(act("journal/restore", { id: block.key }))}
        />
      </div>
      {doing.outcome}
    </>
  );
}

function Session({ row }: { row: DraftRow<Block> }): JSX.Element {
  const { key, heading, body, is_clipped } = row.item;
  const doing = useDoing();
  const remove = (): unknown =>
    confirm(`Delete this session's log?\n\n${heading}`) && doing.run(act("journal/remove", { id: key }));
  return (
    <>
      <div class="body">
        <span class="strong">{heading}</span>
        <Said lines={lines(body)} />
        {is_clipped && <Note text="Only the start is shown. Open `.wolf/memory.md` to read or edit it all." />}
      </div>
      <div class="actions">
        {!is_clipped && <Button label="Edit" onClick={row.open} buttonRef={row.openerRef} />}
        <Button label="Delete" onClick={remove} />
      </div>
      {doing.outcome}
    </>
  );
}

/** The draft's block as it is now, or `null` if it is neither on its own page nor on the one that is shown. */
function useLatest({ item, latest }: DraftRow<Block>): Block | null {
  const [ownPage] = useState(pageOf("more"));
  const blocks = useRead("journal", { page: ownPage }, ["files"]).value?.items ?? [item];
  return latest ?? blocks.find(({ name }) => name === item.name) ?? null;
}

const CHANGED =
  "This session's log changed on disk while you were editing, and your draft is kept. Copy what you want from what the file now has:";

/** With what to do instead. */
function whyUnsavable(latest: Block | null): string | undefined {
  if (!latest) {
    return "This session's log was removed while you were editing, or is now on another page. Your draft is kept. Turn to that page to save it, or copy it into `.wolf/memory.md`.";
  }
  if (latest.archived) {
    return "This session's log was archived while you were editing. Your draft is kept. Restore the log, and then save.";
  }
  if (latest.is_clipped) {
    return "This session's log has grown too long to edit here. Your draft is kept. Copy it into `.wolf/memory.md`.";
  }
  return undefined;
}

function SessionEditor({ row }: { row: DraftRow<Block> }): JSX.Element {
  const { item: block, close } = row;
  const latest = useLatest(row);
  const doing = useDoing();
  const save = async (typed: Typed): Promise<void> => {
    const id = versionToReplace(typed) || block.key;
    if (await doing.run(act("journal/edit", { id, body: typed("body") }))) close();
  };
  const restore = (id: string): unknown => doing.run(act("journal/restore", { id }));
  const obstacle = whyUnsavable(latest);
  const other = latest && !obstacle && latest.key !== block.key ? { key: latest.key, text: latest.body } : undefined;
  return (
    <>
      <Form label="Save" onSubmit={save} onCancel={close} canSubmit={!obstacle}>
        <Lines label={block.heading} name="body" value={block.body} />
        {obstacle && !doing.isBusy && <Conflict notice={obstacle} />}
        {other && !doing.isBusy && <Conflict notice={CHANGED} other={other} mustReplace />}
        {latest?.archived && <Button label="Restore" disabled={doing.isBusy} onClick={() => restore(latest.key)} />}
      </Form>
      {doing.outcome}
    </>
  );
}

function Row({ row }: { row: DraftRow<Block> }): JSX.Element {
  if (row.isOpen) return <SessionEditor row={row} />;
  return row.item.archived ? <ArchivedSession block={row.item} id={row.item.archived} /> : <Session row={row} />;
}

function Archiving(): JSX.Element {
  const doing = useDoing();
  const daysKept = useRead("journal/days-kept", {}, ["files"]).value;
  const archive = (typed: Typed): unknown =>
    doing.run(act("journal/archive", { days: typed("days") ? Number(typed("days")) : undefined }), (moved) =>
      moved > 0 ? `Archived ${counted(moved, "session")}.` : `No session is due, so nothing was moved. ${WHAT_STAYS}`,
    );
  return (
    <>
      <Form label="Archive" onSubmit={archive}>
        <label class="memory-inline">
          Days of sessions to keep
          <input class="memory-field" type="number" name="days" min={0} max={MOST_DAYS} defaultValue={daysKept} />
        </label>
      </Form>
      {doing.outcome}
    </>
  );
}

function NewLine(): JSX.Element {
  const doing = useDoing();
  const editor = useEditor();
  const log = async (typed: Typed): Promise<void> => {
    const line = { summary: typed("summary"), files: typed("files"), outcome: typed("outcome") };
    if (await doing.run(act("journal/log", line), (remark) => `Logged in \`.wolf/memory.md\`.${remark}`))
      editor.close();
  };
  return (
    <>
      <Adding label="Add a line" editor={editor} onAdd={log}>
        <Line label="What was done" name="summary" required />
        <Line label="Files" name="files" />
        <Line label="Outcome" name="outcome" />
      </Adding>
      {doing.outcome}
    </>
  );
}

export function Journal(): JSX.Element {
  const blocks = useRead("journal", { page: pageOf("more") }, ["files"]);
  return (
    <Panel title="Session log and archives">
      <Archiving />
      <NewLine />
      <Entries of={blocks} keyOf={(block) => block.name} empty={NOTHING_LOGGED}>
        {(row) => <Row row={row} />}
      </Entries>
    </Panel>
  );
}
