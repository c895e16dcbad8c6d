// What `wolfctl rule test` says of a saved rule or a draft, and of one action.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { act, type Loaded } from "../../api";
import type { Drawn, Reach, RuleTest, TestedRule, TriedAction, TriedEntry } from "../../api.gen";
import { counted } from "../../format";
import { Choice, Form, Note, Prose, Show, type Typed, Verbatim } from "../../parts";
import { Line, Lines } from "./editing";
import { factsOf, hasBans, listed } from "./rule-facts";

const MOST_PLACES = 200;

type Kind = TriedAction["kind"];

const KINDS: [Kind, string][] = [
  ["edit", "An edit"],
  ["command", "A Bash command"],
  ["powershell", "A PowerShell command"],
  ["failure", "A failure"],
  ["prompt", "A prompt"],
];

function ActionFields({ kind }: { kind: Kind }): JSX.Element {
  if (kind === "prompt") return <Lines label="Prompt" name="text" required />;
  if (kind === "edit") {
    return (
      <>
        <Line label="Path of the file" name="path" required />
        <Lines label="Text that the edit puts in" name="text" />
        <Lines label="Text that it replaces, if any" name="before" />
      </>
    );
  }
  return (
    <>
      <Lines label="Command" name="line" required={kind !== "failure"} />
      {kind === "failure" && <Lines label="What it printed" name="output" required />}
    </>
  );
}

function actionOf(kind: Kind, typed: Typed): TriedAction {
  switch (kind) {
    case "edit":
      return { kind, path: typed("path").trim(), before: typed("before"), text: typed("text") };
    case "failure":
      return { kind, line: typed("line"), output: typed("output") };
    case "prompt":
      return { kind, text: typed("text") };
    default:
      return { kind, line: typed("line") };
  }
}

function Places({ opening, reach }: { opening: string; reach: Reach }): JSX.Element {
  const files = `${counted(reach.files, "file")}${reach.is_partial ? " sampled" : ""}`;
  const shown = reach.places.slice(0, MOST_PLACES);
  const lines = shown.map(({ path, line, text }) => (line === null ? path : `${path}:${line}: ${text}`));
  if (reach.places.length > shown.length) lines.push(`and ${reach.places.length - shown.length} more`);
  return (
    <>
      <p>{`${opening} in ${reach.matching_files} of ${files}.`}</p>
      {lines.length > 0 && <Verbatim text={lines.join("\n")} />}
    </>
  );
}

function Reading({ entry }: { entry: TriedEntry }): JSX.Element {
  const facts = [entry.is_saved ? "" : "not saved", factsOf(entry), listed("its rarest words:", entry.recalled_by)];
  return (
    <>
      <div class="body">
        <Prose text={entry.text} />
        <small>
          <Prose text={facts.filter(Boolean).join(" · ")} />
        </small>
      </div>
      {entry.patterns.length + entry.protected.length > 0 && <Places opening="It matches" reach={entry.reach} />}
      {!hasBans(entry) && <Places opening="If written anew, today's code would recall it" reach={entry.reach} />}
      {entry.is_withheld && <Note text="It is not approved, so `rules.trust` keeps it from the model." />}
      <Warnings warnings={entry.warnings} />
    </>
  );
}

export function Warnings({ warnings }: { warnings: string[] }): JSX.Element {
  return (
    <>
      {warnings.map((warning) => (
        <Note key={warning} text={`Warning: ${warning}`} kind="problem" />
      ))}
    </>
  );
}

function causeOf({ ban }: Drawn): string {
  if (!ban) return "the lesson bears on it";
  if ("text" in ban) return `it adds \`${ban.text}\``;
  return "command" in ban ? `it runs \`${ban.command}\`` : `it changes \`${ban.path}\``;
}

function verdictOf(drawsIt: boolean | null, drawn: Drawn[]): string {
  if (drawsIt) return "The action draws this rule.";
  if (drawsIt === null) return drawn.length > 0 ? "The action draws:" : "The action draws no rule.";
  return `The action does not draw this rule, ${drawn.length > 0 ? "but another." : "or any other."}`;
}

function Outcome({ tested: { drawn, draws_it } }: { tested: TestedRule }): JSX.Element | null {
  return (
    drawn && (
      <div role="status" class="body">
        <p class="strong">{verdictOf(draws_it, drawn)}</p>
        {drawn.map((one) => (
          <p key={one.id}>
            <Prose text={one.text} />
            <small>
              <Prose text={`${one.blocks ? "It is refused" : "The agent gets a note"}, because ${causeOf(one)}.`} />
            </small>
          </p>
        ))}
      </div>
    )
  );
}

export type Subject = Omit<RuleTest, "action">;

interface Props {
  /** Asked at each run, since a draft may have changed since the last. */
  subject: () => Subject;
  /** The test runs again whenever this changes. */
  round: unknown;
  onClose: () => void;
}

export function Test({ subject, round, onClose }: Props): JSX.Element {
  const [kind, setKind] = useState<Kind>("edit");
  const [action, setAction] = useState<TriedAction>();
  const [tested, setTested] = useState<Loaded<TestedRule>>({});
  useEffect(() => {
    let isWanted = true;
    act("rules/test", { ...subject(), action }).then(
      (value) => isWanted && setTested({ value }),
      (failure: Error) => isWanted && setTested({ error: failure.message }),
    );
    return () => {
      isWanted = false;
    };
  }, [round, action]);
  return (
    <div class="box">
      <h3>Test: nothing is run, written or counted</h3>
      <Show of={tested}>
        {({ entry, problems }) => (
          <>
            {entry && <Reading entry={entry} />}
            <Warnings warnings={problems} />
          </>
        )}
      </Show>
      <Form label="Try it" onSubmit={(typed) => setAction(actionOf(kind, typed))} onCancel={onClose}>
        <Choice label="Action to try" value={kind} options={KINDS} onChange={(key) => setKind(key as Kind)} />
        <ActionFields kind={kind} />
      </Form>
      {tested.value && <Outcome tested={tested.value} />}
    </div>
  );
}
