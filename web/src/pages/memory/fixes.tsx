// The entries of buglog.json.
import type { JSX } from "preact";
import { act, useRead } from "../../api";
import type { BugView } from "../../api.gen";
import { Button, type DraftRow, Note, Panel, Prose, pageOf, SearchForm, useDoing } from "../../parts";
import { current } from "../../place";
import { Entries } from "./entries";
import { FixEditor, NewFix } from "./fix-forms";

function Fix({ row }: { row: DraftRow<BugView> }): JSX.Element {
  const bug = row.item;
  const doing = useDoing();
  const facts = [
    ...bug.files,
    bug.tags.length > 0 && `tagged ${bug.tags.join(", ")}`,
    bug.occurrences > 1 && `seen ${bug.occurrences} times`,
    bug.is_guess && "guessed by OpenWolf, never recalled",
    bug.elsewhere && "from another branch or worktree",
  ];
  const remove = (): unknown =>
    confirm(`Delete this fix?\n\n${bug.error_message}`) && doing.run(act("fixes/remove", { id: bug.key }));
  return (
    <>
      <div class="body">
        <div class="lines mono strong">{bug.error_message}</div>
        <div class="lines">
          <Prose text={bug.fix} />
        </div>
        {bug.root_cause && (
          <small class="lines">
            <Prose text={`Cause: ${bug.root_cause}`} />
          </small>
        )}
        <small>{facts.filter(Boolean).join(" · ")}</small>
      </div>
      <div class="actions">
        {!bug.elsewhere && <Button label="Edit" onClick={row.open} buttonRef={row.openerRef} />}
        <Button label="Delete" onClick={remove} />
      </div>
      {doing.outcome}
    </>
  );
}

/** It is asked only once the log has been read, so that a broken log is reported once. */
function SkippedEntries(): JSX.Element {
  return <Note text={useRead("fixes/problems", {}, ["files"]).value?.join(" ")} kind="problem" />;
}

export function Fixes(): JSX.Element {
  const { query } = current();
  // A search also finds the fixes of other worktrees, which the daemon's database holds.
  const fixes = useRead("fixes", { query, page: pageOf("more") }, query ? ["files", "events"] : ["files"]);
  const empty = query
    ? "Nothing matches. Try fewer words."
    : "No fix is recorded yet. Add one above, or with `wolfctl bug add --error … --fix …`.";
  return (
    <Panel title="Past fixes">
      <SearchForm button="Search" label="Search the fixes" placeholder="An error, or words from its fix" list="more" />
      <NewFix />
      {fixes.value && <SkippedEntries />}
      <Entries of={fixes} keyOf={(bug) => bug.key} empty={empty}>
        {(row) => (row.isOpen ? <FixEditor row={row} bugs={fixes.value?.items ?? []} /> : <Fix row={row} />)}
      </Entries>
    </Panel>
  );
}
