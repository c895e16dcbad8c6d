// Typing a fix: a new one, or an edit of one that is saved.
import type { JSX } from "preact";
import { act } from "../../api";
import type { BugView, RecordedFix } from "../../api.gen";
import { Conflict, type DraftRow, Form, type Typed, useDoing, useEditor, versionToReplace } from "../../parts";
import { Adding, conflictNotice, Line, Lines, useIsGone, useNewcomers } from "./editing";

const BETWEEN_FILES = "\n";
const BETWEEN_TAGS = ", ";

/** An entry that was written without an error or a fix can be saved without one. */
function Fields({ bug }: { bug?: BugView }): JSX.Element {
  return (
    <>
      <Lines label="Error" name="error" value={bug?.error_message} required={bug?.error_message !== ""} />
      <Lines label="Cause" name="cause" value={bug?.root_cause} />
      <Lines label="Fix" name="fix" value={bug?.fix} required={bug?.fix !== ""} />
      <Lines label="Files, one to a line" name="files" value={bug?.files.join(BETWEEN_FILES)} />
      <Line label="Tags, with commas between them" name="tags" value={bug?.tags.join(BETWEEN_TAGS)} />
    </>
  );
}

/** A list that was not touched stays as it is, even if one of its items holds the separator. */
function listOf(typed: string, separator: string, saved: string[] = []): string[] {
  if (typed === saved.join(separator)) return saved;
  const items = typed.split(separator.charAt(0)).map((item) => item.trim());
  return items.filter(Boolean);
}

function draftOf(typed: Typed, bug?: BugView) {
  return {
    error: typed("error"),
    cause: typed("cause"),
    fix: typed("fix"),
    files: listOf(typed("files"), BETWEEN_FILES, bug?.files),
    tags: listOf(typed("tags"), BETWEEN_TAGS, bug?.tags),
  };
}

function inWords({ bug, is_new, remark }: RecordedFix): string {
  return `${is_new ? "Added to `.wolf/buglog.json` as" : "That fix is"} \`${bug.id}\`.${remark}`;
}

export function NewFix(): JSX.Element {
  const doing = useDoing();
  const editor = useEditor();
  const add = (typed: Typed): unknown =>
    doing.run(act("fixes/add", draftOf(typed)), (recorded) => {
      // What was typed for a duplicate may say more than the saved entry does.
      if (recorded.is_new) editor.close();
      return inWords(recorded);
    });
  return (
    <>
      <Adding label="Add a fix" editor={editor} onAdd={add}>
        <Fields />
      </Adding>
      {doing.outcome}
    </>
  );
}

function asText(bug: BugView): string {
  const fields = [
    ["Error", bug.error_message],
    ["Cause", bug.root_cause],
    ["Fix", bug.fix],
    ["Files", bug.files.join(", ")],
    ["Tags", bug.tags.join(", ")],
  ];
  return fields.flatMap(([label, text]) => (text ? [`${label}: ${text}`] : [])).join("\n");
}

function isVersionOf(bug: BugView, other: BugView): boolean {
  return !other.elsewhere && (bug.id ? other.id === bug.id : other.error_message === bug.error_message);
}

/** `bugs` are all that the page lists now. */
export function FixEditor({
  row: { item: bug, close },
  bugs,
}: {
  row: DraftRow<BugView>;
  bugs: BugView[];
}): JSX.Element {
  const doing = useDoing();
  const isGone = useIsGone("fixes", bug.key);
  const changed = useNewcomers(bugs).find((other) => isVersionOf(bug, other));
  const other = changed && { key: changed.key, text: asText(changed) };
  const save = async (typed: Typed): Promise<void> => {
    const id = isGone ? versionToReplace(typed) : bug.key;
    const draft = draftOf(typed, bug);
    if (id) {
      if (await doing.run(act("fixes/edit", { id, ...draft }))) close();
      return;
    }
    await doing.run(act("fixes/add", draft), (recorded) => {
      if (recorded.is_new) close();
      return inWords(recorded);
    });
  };
  return (
    <>
      <Form label="Save" onSubmit={save} onCancel={close}>
        <Fields bug={bug} />
        {isGone && !doing.isBusy && <Conflict notice={conflictNotice("fix", Boolean(other))} other={other} />}
      </Form>
      {doing.outcome}
    </>
  );
}
