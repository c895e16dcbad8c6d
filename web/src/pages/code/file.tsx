// One file: its description, its symbols and its imports.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, readNow, useRead } from "../../api";
import type { Symbol as Definition, FileEntry } from "../../api.gen";
import { counted, whole } from "../../format";
import {
  Button,
  type Column,
  Conflict,
  Form,
  Note,
  Panel,
  Show,
  Table,
  type Typed,
  unlessFailed,
  useDoing,
  useEditor,
  versionToReplace,
} from "../../parts";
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

interface DescriptionProps {
  path: string;
  /** Absent once it has gone, which may happen while it is being described. */
  file?: FileEntry;
}

interface EditorProps extends DescriptionProps {
  /** Is given what else the person should know of a save. */
  onClose: (remark: string) => void;
}

const CHANGED = "The description changed on disk while you were editing, and your draft is kept. It is now:";

/** A description has no version but its words, which may be none. */
function versionOf(description = ""): string {
  return JSON.stringify(description);
}

function DescriptionEditor({ path, file, onClose }: EditorProps): JSX.Element {
  const doing = useDoing();
  const [whenOpened] = useState(file?.description);
  const hasChanged = file && file.description !== whenOpened && !doing.isBusy;
  const save = async (typed: Typed): Promise<void> => {
    const description = typed("description");
    // The page may not have heard of a change yet.
    const saved = (await readNow("code/file", { path })).description;
    if (versionOf(saved) !== (versionToReplace(typed) || versionOf(whenOpened))) {
      throw new Error("That was not saved, because the description has just changed on disk.");
    }
    // Saving a generated description untouched would freeze it as a person's.
    const isUntouched = description === whenOpened && description === saved;
    onClose(isUntouched ? "" : await act("code/describe", { path, description }));
  };
  return (
    <>
      <Form label="Save" onSubmit={(typed) => doing.run(save(typed))} onCancel={() => onClose("")}>
        <input name="description" aria-label="Description" defaultValue={whenOpened} />
        {hasChanged && (
          <Conflict notice={CHANGED} other={{ key: versionOf(file.description), text: file.description }} mustReplace />
        )}
      </Form>
      {doing.outcome}
      <Note text="It is saved in `.wolf/anatomy.md`, and no scan changes it. Leave it empty for the generated one." />
    </>
  );
}

function Description({ path, file }: DescriptionProps): JSX.Element | null {
  const editor = useEditor();
  const [remark, setRemark] = useState("");
  const close = (said: string): void => {
    setRemark(said);
    editor.close();
  };
  if (editor.isOpen) return <DescriptionEditor path={path} file={file} onClose={close} />;
  if (!file) return null;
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
        <Button label="Edit description" onClick={editor.open} buttonRef={editor.openerRef} />
      </div>
      <Note text={remark} kind="done" />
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
