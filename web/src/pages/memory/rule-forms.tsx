// Typing a rule: a new one, or an edit of one that is saved.
import type { ComponentChildren, JSX, TargetedKeyboardEvent } from "preact";
import { useRef, useState } from "preact/hooks";
import { act } from "../../api";
import type { AddedRule, RuleView, Section } from "../../api.gen";
import {
  Button,
  Conflict,
  type DraftRow,
  Form,
  pageOf,
  type Typed,
  useDoing,
  useEditor,
  versionToReplace,
} from "../../parts";
import { conflictNotice, useIsGone, useNewcomers } from "./editing";
import { SECTIONS } from "./rule-facts";
import { type Subject, Test, Warnings } from "./rule-test";

/** A rule is one line, however far it wraps. */
function submitOnEnter(event: TargetedKeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

interface RuleFormProps {
  /** Absent for a new one. */
  rule?: RuleView;
  onSubmit: (draft: { text: string; section: Section }, typed: Typed, form: HTMLFormElement) => unknown;
  onCancel?: () => void;
  children?: ComponentChildren;
}

function RuleForm({ rule, onSubmit, onCancel, children }: RuleFormProps): JSX.Element {
  const text = useRef<HTMLTextAreaElement>(null);
  const section = useRef<HTMLSelectElement>(null);
  const test = useEditor();
  const [round, setRound] = useState(0);
  const draft = () => ({ text: text.current?.value ?? "", section: section.current?.value as Section });
  const subject = (): Subject => (draft().text.trim() ? { ...draft(), id: rule?.key } : {});
  const runTest = (): void => {
    setRound(round + 1);
    test.open();
  };
  const submit = async (typed: Typed, form: HTMLFormElement): Promise<void> => {
    await onSubmit(draft(), typed, form);
    setRound((last) => last + 1);
  };
  return (
    <>
      <Form label={rule ? "Save" : "Add"} onSubmit={submit} onCancel={onCancel}>
        <textarea
          ref={text}
          class="memory-field"
          name="text"
          rows={1}
          aria-label={rule ? "Rule text" : "New rule"}
          placeholder="Never use `parseFloat` on money."
          defaultValue={rule?.text}
          onKeyDown={submitOnEnter}
          required
        />
        {children}
        <select ref={section} name="section" aria-label={rule ? "Move to" : "Section"}>
          {Object.entries(SECTIONS).map(([key, label]) => (
            <option key={key} value={key} selected={key === rule?.section}>
              {label}
            </option>
          ))}
        </select>
        <Button label="Test the draft" onClick={runTest} buttonRef={test.openerRef} />
      </Form>
      {test.isOpen && <Test subject={subject} round={round} onClose={test.close} />}
    </>
  );
}

export function NewRule(): JSX.Element {
  const doing = useDoing();
  const [warnings, setWarnings] = useState<string[]>([]);
  const add: RuleFormProps["onSubmit"] = (draft, _, form) => {
    setWarnings([]);
    return doing.run(act("rules/add", draft), ({ is_new, line, warnings }: AddedRule) => {
      if (!is_new) return `That rule was already there, at line ${line} of \`.wolf/cerebrum.md\`, so nothing changed.`;
      // The next rule may be half typed by now.
      const now = new FormData(form);
      if (now.get("text") === draft.text && now.get("section") === draft.section) form.reset();
      setWarnings(warnings);
      return "Added to `.wolf/cerebrum.md`.";
    });
  };
  return (
    <>
      <RuleForm onSubmit={add} />
      {doing.outcome}
      <Warnings warnings={warnings} />
    </>
  );
}

interface EditorProps {
  row: DraftRow<RuleView>;
  /** All that the page lists now. */
  rules: RuleView[];
  /** The key of the row below, where a changed version shows if its line has moved. */
  nextKey?: string;
}

export function RuleEditor({ row: { item: rule, close }, rules, nextKey }: EditorProps): JSX.Element {
  const doing = useDoing();
  const isGone = useIsGone("rules", rule.key);
  const newcomers = useNewcomers(rules);
  const [ownPage] = useState(pageOf("more"));
  const inItsPlace = newcomers.find(({ line }) => line === rule.line) ?? newcomers.find(({ key }) => key === nextKey);
  // On another page every rule is a newcomer.
  const other = ownPage === pageOf("more") ? inItsPlace : undefined;
  const save: RuleFormProps["onSubmit"] = async (draft, typed) => {
    const id = isGone ? versionToReplace(typed) : rule.key;
    if (await doing.run<unknown>(id ? act("rules/edit", { id, ...draft }) : act("rules/add", draft))) close();
  };
  return (
    <>
      <RuleForm rule={rule} onSubmit={save} onCancel={close}>
        {isGone && !doing.isBusy && <Conflict notice={conflictNotice("rule", Boolean(other))} other={other} />}
      </RuleForm>
      {doing.outcome}
    </>
  );
}
