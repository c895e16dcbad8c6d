import type { JSX } from "preact";
import { act, useRead } from "../api";
import type { Block } from "../api.gen";
import { Button, Listing, Panel, pageOf, Show, useDoing } from "../parts";

/** A block's table rows and hand-written lines, without the table's own scaffolding. */
function lines(body: string): string[] {
  const said = body.split("\n").filter((line) => !/^\s*(<!--.*-->|\| *Time *\|.*|[-|: ]*)\s*$/.test(line));
  const cells = (row: string): string[] =>
    row
      .split(/(?<!\\)\|/)
      .map((cell) => cell.trim())
      .filter((cell) => !/^(—|~\d+( tok)?)?$/.test(cell));
  return said.map((line) => (line.startsWith("|") ? cells(line).join(" · ") : line));
}

function Entry({ block: { heading, body, archived } }: { block: Block }): JSX.Element {
  const doing = useDoing();
  return (
    <li>
      <div class="body">
        <span class="strong">{heading}</span> {archived && <span class="tag">archived</span>}
        {lines(body)
          .filter((line) => !archived || !line.includes(archived))
          .map((line) => (
            <small>{line}</small>
          ))}
      </div>
      {archived && (
        <div class="actions">
          <Button label="Restore" onClick={() => doing.run(act("journal/restore", { id: archived }))} />
        </div>
      )}
      {doing.outcome}
    </li>
  );
}

export function Journal(): JSX.Element {
  const blocks = useRead("journal", { page: pageOf("more") }, ["files"]);
  return (
    <Panel title="Session log and archives">
      <Show of={blocks}>
        {({ items, has_more }) => (
          <Listing
            name="more"
            count={items.length}
            hasMore={has_more}
            empty="Nothing is logged yet. A session's edits appear here when its turn ends."
          >
            <ul class="rows">
              {items.map((block) => (
                <Entry block={block} />
              ))}
            </ul>
          </Listing>
        )}
      </Show>
    </Panel>
  );
}
