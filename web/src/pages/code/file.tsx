// One file: its description, its symbols and its imports.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { act, useRead } from "../../api";
import type { Symbol as Definition, FileEntry } from "../../api.gen";
import { counted, whole } from "../../format";
import { Button, type Column, Form, Note, Panel, Show, Table, unlessFailed, useDoing, useEditor } from "../../parts";
import { Crumbs, DefinitionLink, open } from "./links";

function symbolColumns(path: string): Column<Definition>[] {
  return [
    {
      heading: "Symbol",
      cell: (one) => (
        <DefinitionLink target={one.id} path={path}>
          <span class="mono">{one.signature || one.name}</span>
        </DefinitionLink>
      ),
      kind: "wide",
      sortKey: (one) => one.name,
    },
    { heading: "Kind", cell: (one) => one.kind, sortKey: (one) => one.kind },
    { heading: "Lines", cell: (one) => `${one.start}-${one.end}`, kind: "number", sortKey: (one) => one.start },
    { heading: "Tokens", cell: (one) => whole(one.tokens), kind: "number", sortKey: (one) => one.tokens },
  ];
}

const IMPORTS: Column<string>[] = [
  {
    heading: "Imports",
    cell: (path) => (
      <a class="mono" href={open(path)}>
        {path}
      </a>
    ),
    kind: "wide",
    sortKey: (path) => path,
  },
];

/** Without a `file`, which may go while it is being described, only an open editor is shown. */
function Description({ path, file }: { path: string; file?: FileEntry }): JSX.Element | null {
  const [editor, doing] = [useEditor(), useDoing()];
  const whenOpened = useRef("");
  const save = async (field: (name: string) => string): Promise<void> => {
    const description = field("description");
    // Saving a generated description untouched would freeze it as a person's.
    const isUntouched = description === whenOpened.current && description === file?.description;
    const saving = isUntouched ? Promise.resolve("") : act("code/describe", { path, description });
    if (await doing.run(saving, (remark) => remark)) editor.close();
  };
  if (editor.isOpen) {
    const hasChanged = file && !doing.isBusy && file.description !== whenOpened.current;
    return (
      <>
        <Form label="Save" onSubmit={save} onCancel={editor.close}>
          <input name="description" aria-label="Description" defaultValue={whenOpened.current} />
        </Form>
        {hasChanged && (
          <Note
            text={`The description has changed on disk, to “${file.description}”. Saving replaces that.`}
            kind="problem"
          />
        )}
        {doing.outcome}
        <Note text="It is saved in `.wolf/anatomy.md`, and no scan changes it. Leave it empty for the generated one." />
      </>
    );
  }
  if (!file) return null;
  const edit = (): void => {
    whenOpened.current = file.description;
    editor.open();
  };
  return (
    <>
      <div class="actions">
        <p class="body">
          <span class="lead">{file.description}</span>
          <small>
            {file.is_described_by_hand ? "Written by hand" : "Generated"} · {counted(file.lines, "line")} ·{" "}
            {counted(file.tokens, "token")}
          </small>
        </p>
        <Button label="Edit description" onClick={edit} buttonRef={editor.openerRef} />
      </div>
      {doing.outcome}
    </>
  );
}

export function File({ path }: { path: string }): JSX.Element {
  const file = unlessFailed(useRead("code/file", { path }, ["index", "files"]));
  return (
    <Panel title="File" basis="estimated">
      <Crumbs path={path} />
      <Description path={path} file={file.value} />
      <Show of={file}>
        {({ symbols, imports, unparsed }) => (
          <>
            <Table
              name="symbols"
              rows={symbols}
              columns={symbolColumns(path)}
              empty={unparsed ? `No symbols: ${unparsed}.` : "It defines no symbols."}
            />
            <Table name="imports" rows={imports} columns={IMPORTS} empty="It imports no file of this project." />
          </>
        )}
      </Show>
    </Panel>
  );
}
