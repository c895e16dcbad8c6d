import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, useRead } from "../api";
import type { BugView } from "../api.gen";
import { Button, Form, Listing, Panel, Prose, pageOf, SearchForm, Show, useDoing } from "../parts";
import { current } from "../place";

function Fix({ bug }: { bug: BugView }): JSX.Element {
  const [[isEditing, setEditing], doing, id] = [useState(false), useDoing(), bug.key];
  const facts = [
    bug.root_cause && `Cause: ${bug.root_cause}`,
    ...bug.files,
    bug.is_guess && "guessed by OpenWolf, never recalled",
    bug.elsewhere && "from another branch or worktree",
  ];
  const save = async (field: (name: string) => string): Promise<void> =>
    setEditing(
      !(await doing.run(act("fixes/edit", { id, error: field("error"), cause: field("cause"), fix: field("fix") }))),
    );
  return (
    <li>
      {isEditing ? (
        <Form label="Save" onSubmit={save} onCancel={() => setEditing(false)}>
          <label>
            Error
            <textarea name="error" defaultValue={bug.error_message} required />
          </label>
          <label>
            Cause
            <textarea name="cause" defaultValue={bug.root_cause} />
          </label>
          <label>
            Fix
            <textarea name="fix" defaultValue={bug.fix} required />
          </label>
        </Form>
      ) : (
        <>
          <div class="body">
            <div class="mono strong">{bug.error_message}</div>
            <Prose text={bug.fix} />
            <small>{facts.filter(Boolean).join(" · ")}</small>
          </div>
          <div class="actions">
            {!bug.elsewhere && <Button label="Edit" onClick={() => setEditing(true)} />}
            <Button
              label="Delete"
              onClick={() =>
                confirm(`Delete this fix?\n\n${bug.error_message}`) && doing.run(act("fixes/remove", { id }))
              }
            />
          </div>
        </>
      )}
      {doing.outcome}
    </li>
  );
}

export function Fixes(): JSX.Element {
  const { query } = current();
  const fixes = useRead("fixes", { query, page: pageOf("more") }, ["files"]);
  return (
    <Panel title="Past fixes">
      <SearchForm button="Search" label="Search the fixes" placeholder="An error, or words from its fix" list="more" />
      <Show of={fixes}>
        {({ items, has_more }) => (
          <Listing
            name="more"
            count={items.length}
            hasMore={has_more}
            empty={
              query
                ? "Nothing matches. Try fewer words."
                : "No fix is recorded yet. `wolfctl bug add --error … --fix …` records one."
            }
          >
            <ul class="rows">
              {items.map((bug) => (
                <Fix key={bug.key} bug={bug} />
              ))}
            </ul>
          </Listing>
        )}
      </Show>
    </Panel>
  );
}
