// The next step that agents are given, and an editor for the file that it comes from.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, useRead } from "../api";
import type { StatusFile } from "../api.gen";
import {
  Button,
  Conflict,
  Form,
  Note,
  Panel,
  Prose,
  Show,
  type Typed,
  useDoing,
  useEditor,
  versionToReplace,
} from "../parts";

const CHANGED = "The file changed on disk while you were editing, and your draft is kept. It now says:";

function Steps({ lines }: { lines: string[] }): JSX.Element {
  if (lines.length === 0)
    return <Note text="No next step is written down. Press Edit and fill in the Next section, or ask your agent to." />;
  return (
    <ul class="steps">
      {lines.map((line) => (
        <li key={line}>
          <Prose text={line.replace(/^([-*+#]+|\d+\.) |\*\*/g, "")} />
        </li>
      ))}
    </ul>
  );
}

function FileEditor({ file, onClose }: { file: StatusFile; onClose: () => void }): JSX.Element {
  const [opened] = useState(file);
  const doing = useDoing();
  const hasChanged = file.version !== opened.version && !doing.isBusy;
  const save = async (typed: Typed): Promise<void> => {
    const version = versionToReplace(typed) || opened.version;
    if (await doing.run(act("next-step/edit", { version, text: typed("text") }))) onClose();
  };
  return (
    <>
      <Form label="Save" onSubmit={save} onCancel={onClose}>
        <label>
          .wolf/STATUS.md
          <textarea name="text" class="mono" rows={14} defaultValue={opened.text} />
        </label>
        {hasChanged && <Conflict notice={CHANGED} other={{ key: file.version, text: file.text }} mustReplace />}
      </Form>
      {doing.outcome}
    </>
  );
}

export function NextStep(): JSX.Element {
  const lines = useRead("next-step", {}, ["files"]);
  const file = useRead("next-step/file", {}, ["files"]);
  const editor = useEditor();
  const canEdit = file.value && !file.value.has_conflict && !editor.isOpen;
  const body = (value: StatusFile): JSX.Element => {
    if (editor.isOpen) return <FileEditor file={value} onClose={editor.close} />;
    if (value.has_conflict)
      return <Note text="`.wolf/STATUS.md` has a merge conflict, so agents get no next step." kind="problem" />;
    return <Show of={lines}>{(steps) => <Steps lines={steps} />}</Show>;
  };
  return (
    <Panel
      title="Next step"
      tools={canEdit && <Button label="Edit" buttonRef={editor.openerRef} onClick={editor.open} />}
    >
      <Show of={file}>{body}</Show>
    </Panel>
  );
}
