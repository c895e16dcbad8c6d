// The entries of cerebrum.md, and a person's review of them.
import type { JSX } from "preact";
import { act, useRead } from "../../api";
import type { RuleView } from "../../api.gen";
import {
  Button,
  type Doing,
  type DraftRow,
  Note,
  Panel,
  Prose,
  pageOf,
  SearchForm,
  useDoing,
  useEditor,
} from "../../parts";
import { current } from "../../place";
import { Entries } from "./entries";
import { approvalOf, factsOf, hasBans, isFirstBlock, placeOf } from "./rule-facts";
import { NewRule, RuleEditor } from "./rule-forms";
import { Test } from "./rule-test";

/** Each button keeps its place whether or not it applies, so that none moves under the pointer. */
function Review({ rule, doing }: { rule: RuleView; doing: Doing }): JSX.Element {
  const id = rule.key;
  return (
    <>
      <Button
        label="Approve"
        disabled={rule.reviewed}
        onClick={() => doing.run(act("rules/approve", { id, blocks: false }))}
      />
      {hasBans(rule) && (
        <Button
          label={rule.commands.length > 0 ? "Block edits and commands" : "Block edits"}
          disabled={!rule.reviewed || (rule.blocks && !isFirstBlock(rule))}
          onClick={() => doing.run(act("rules/approve", { id, blocks: true }))}
        />
      )}
      <Button label="Revoke" disabled={!rule.reviewed} onClick={() => doing.run(act("rules/revoke", { id }))} />
    </>
  );
}

function Rule({ row, mayReview }: { row: DraftRow<RuleView>; mayReview: boolean }): JSX.Element {
  const rule = row.item;
  const doing = useDoing();
  const test = useEditor();
  const remove = (): unknown =>
    confirm(`Delete this rule?\n\n${rule.text}`) && doing.run(act("rules/remove", { id: rule.key }));
  return (
    <>
      <div class="body">
        <Prose text={rule.text} />
        <small>
          <Prose text={factsOf(rule)} />
        </small>
        <div class="standing">
          <small title={placeOf(rule)}>{placeOf(rule)}</small>
          {rule.reviewed && <span class="tag verified">{approvalOf(rule)}</span>}
          {rule.approval_lapsed && <span class="tag estimated">approval lapsed</span>}
        </div>
      </div>
      <div class="actions">
        {mayReview && <Review rule={rule} doing={doing} />}
        <Button label="Test" onClick={test.open} buttonRef={test.openerRef} />
        <Button label="Edit" onClick={row.open} buttonRef={row.openerRef} />
        <Button label="Delete" onClick={remove} />
      </div>
      {doing.outcome}
      {test.isOpen && (
        <Test subject={() => ({ id: rule.key })} round={`${rule.reviewed} ${rule.blocks}`} onClose={test.close} />
      )}
    </>
  );
}

const NO_RULES = "There are no rules yet. Add one above, with the banned text in backticks.";

export function Rules({ mayReview }: { mayReview: boolean }): JSX.Element {
  const { query } = current();
  const rules = useRead("rules", { query, page: pageOf("more") }, ["files", "events"]);
  return (
    <Panel title="Rules" basis="measured">
      <NewRule />
      <SearchForm button="Search" label="Search the rules" placeholder="Words from a rule" list="more" />
      <Entries of={rules} keyOf={(rule) => rule.key} empty={query ? "No rule has all of those words." : NO_RULES}>
        {(row, next) =>
          row.isOpen ? (
            <RuleEditor row={row} rules={rules.value?.items ?? []} nextKey={next?.key} />
          ) : (
            <Rule row={row} mayReview={mayReview} />
          )
        }
      </Entries>
      <Note
        text={
          mayReview
            ? "An approval is of the exact text. It lapses when the rule is changed or deleted, even if it is written again."
            : "This link cannot approve or revoke. Run `wolfctl dashboard` in your own terminal for one that can."
        }
      />
    </Panel>
  );
}
