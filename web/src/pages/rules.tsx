import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, useRead } from "../api";
import type { RuleView, Section } from "../api.gen";
import { counted } from "../format";
import { Button, Form, Listing, Note, Panel, Prose, pageOf, Show, useDoing } from "../parts";

const SECTIONS: Record<Section, string> = {
  "do-not-repeat": "Do not repeat",
  preferences: "Preference",
  learnings: "Learning",
  decisions: "Decision",
  other: "Other",
};

function focus(input: HTMLInputElement | null): void {
  input?.focus();
}

function Rule({ rule, mayReview }: { rule: RuleView; mayReview: boolean }): JSX.Element {
  const [[isEditing, setEditing], doing, id] = [useState(false), useDoing(), rule.hash];
  const listed = (label: string, items: string[]): string => (items.length ? `${label} \`${items.join("`, `")}\`` : "");
  const hasBans = rule.patterns.length + rule.commands.length + rule.protected.length > 0;
  const isFirstBlock = rule.blocks && rule.approved_patterns !== null;
  const blocked = rule.commands.length > 0 && !isFirstBlock ? "edits and commands" : "edits";
  const facts = [
    (rule.section === "other" && rule.topic) || SECTIONS[rule.section],
    listed("matches", rule.patterns),
    listed("bans running", rule.commands),
    listed("protects", rule.protected),
    !hasBans && "a lesson, recalled when it bears on the work",
    listed("in", rule.paths),
    listed("except in", rule.except),
    rule.too_long && "long, so quoted in part",
    isFirstBlock && listed("as first approved, it blocks only edit tools that add", rule.approved_patterns ?? []),
    (hasBans || rule.hits > 0) && counted(rule.hits, "hit"),
  ];
  const save = async (text: string): Promise<void> => setEditing(!(await doing.run(act("rules/edit", { id, text }))));
  return (
    <li>
      {isEditing ? (
        <Form label="Save" onSubmit={(field) => save(field("text"))} onCancel={() => setEditing(false)}>
          <input name="text" aria-label="Rule text" defaultValue={rule.text} required ref={focus} />
        </Form>
      ) : (
        <>
          <div class="body">
            <Prose text={rule.text} />{" "}
            {rule.reviewed && (
              <span class="tag verified">{rule.blocks ? `reviewed, blocks ${blocked}` : "reviewed"}</span>
            )}
            <small>
              <Prose text={facts.filter(Boolean).join(" · ")} />
            </small>
          </div>
          <div class="actions">
            {mayReview && rule.reviewed && (
              <Button label="Revoke" onClick={() => doing.run(act("rules/revoke", { id }))} />
            )}
            {mayReview && !rule.reviewed && (
              <Button label="Approve" onClick={() => doing.run(act("rules/approve", { id, blocks: false }))} />
            )}
            {mayReview && rule.reviewed && (!rule.blocks || isFirstBlock) && hasBans && (
              <Button
                label={rule.commands.length > 0 ? "Block edits and commands" : "Block edits"}
                onClick={() => doing.run(act("rules/approve", { id, blocks: true }))}
              />
            )}
            <Button label="Edit" onClick={() => setEditing(true)} />
            <Button
              label="Delete"
              onClick={() => confirm(`Delete this rule?\n\n${rule.text}`) && doing.run(act("rules/remove", { id }))}
            />
          </div>
        </>
      )}
      {doing.outcome}
    </li>
  );
}

export function Rules({ mayReview }: { mayReview: boolean }): JSX.Element {
  const [rules, doing] = [useRead("rules", { page: pageOf("more") }, ["files", "events"]), useDoing()];
  const add = async (field: (name: string) => string, form: HTMLFormElement): Promise<void> => {
    if (
      await doing.run(
        act("rules/add", { section: field("section") as Section, text: field("text") }),
        "Added to `.wolf/cerebrum.md`.",
      )
    )
      form.reset();
  };
  return (
    <Panel title="Rules" basis="measured">
      <Form label="Add" onSubmit={add}>
        <input name="text" aria-label="New rule" placeholder="Never use `parseFloat` on money." required />
        <select name="section" aria-label="Section">
          {Object.entries(SECTIONS).map(([key, label]) => (
            <option key={key} value={key}>
              {label}
            </option>
          ))}
        </select>
      </Form>
      {doing.outcome}
      <Show of={rules}>
        {({ items, has_more }) => (
          <Listing
            name="more"
            count={items.length}
            hasMore={has_more}
            empty="There are no rules yet. Add one above, with the banned text in backticks."
          >
            <ul class="rows">
              {items.map((rule) => (
                <Rule key={rule.hash} rule={rule} mayReview={mayReview} />
              ))}
            </ul>
          </Listing>
        )}
      </Show>
      <Note
        text={
          mayReview
            ? "An approval is of the exact text, and lapses when that changes."
            : "This link cannot approve or revoke. Run `wolfctl dashboard` in your own terminal for one that can."
        }
      />
    </Panel>
  );
}
