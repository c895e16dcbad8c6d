// The latest condensed results, and one of them beside its original.
import type { JSX } from "preact";
import { useRead } from "../../api";
import type { Comparison, Delivery, GovernorSetting, Replacement } from "../../api.gen";
import { localTime, when, whole, words } from "../../format";
import {
  type Column,
  Figures,
  Note,
  Opened,
  PagedTable,
  Panel,
  Show,
  unlessFailed,
  Verbatim,
  windowOf,
} from "../../parts";
import { near } from "../../place";

const DELIVERIES: Record<Delivery, { label: string; meaning: string }> = {
  verified: { label: "Verified", meaning: "The agent showed that the model received the shorter form." },
  assumed: {
    label: "Unverified",
    meaning:
      "This agent never shows what the model received. The shorter form is taken to have arrived, and is counted.",
  },
  unconfirmed: {
    label: "Unverified, not counted",
    meaning: "The agent has not shown that the model received the shorter form, so no saving is counted.",
  },
  discarded: {
    label: "Discarded",
    meaning: "The agent did not use the shorter form, so no saving is counted and that form is not kept.",
  },
  unknown: {
    label: "Unverified",
    meaning: "An earlier release of wolfd kept no record of whether the model received the shorter form.",
  },
};

const RESULTS: Column<Replacement>[] = [
  {
    heading: "Command",
    cell: ({ id, command }) => (
      <a class="mono" href={near({ result: String(id) })}>
        {command}
      </a>
    ),
    kind: "wide",
    sortName: "command",
  },
  { heading: "Family", cell: (row) => words(row.family), sortName: "family" },
  { heading: "When", cell: (row) => when(row.at), kind: "time", sortName: "at" },
  { heading: "Delivery", cell: (row) => DELIVERIES[row.delivery].label, sortName: "delivery" },
  { heading: "Tokens before", cell: (row) => whole(row.baseline), kind: "number", sortName: "baseline" },
  { heading: "After", cell: (row) => whole(row.entered), kind: "number", sortName: "entered" },
];

interface ResultsProps {
  settings?: GovernorSetting[];
  /** Whether wolfd and the agents allow it. Absent until that is known. */
  mayCondense?: boolean;
}

/** What to expect of the next long result. */
function outlook({ settings, mayCondense }: ResultsProps): string {
  if (!settings || !mayCondense) return "";
  const families = settings.filter(({ key }) => key.startsWith("bash.governor.families."));
  if (!families.some(({ value, limit }) => value === "replace" && !limit))
    return "The switches let nothing be condensed.";
  const threshold = settings.find(({ key }) => key === "bash.governor.threshold_tokens")?.value;
  return `Output over ${whole(Number(threshold))} tokens may be condensed, in the families that are set to replace.`;
}

export function Results(props: ResultsProps): JSX.Element {
  const results = useRead("governor/results", windowOf("more"), ["events"]);
  const empty = `Nothing has been condensed for a model in this worktree. ${outlook(props)}`;
  return (
    <Panel title="Latest condensed results" basis="estimated">
      <Show of={results}>{(page) => <PagedTable name="more" page={page} columns={RESULTS} empty={empty} />}</Show>
    </Panel>
  );
}

function Forms({ result: { delivery, baseline, entered, condensed, original } }: { result: Comparison }): JSX.Element {
  return (
    <>
      <Figures
        items={[
          ["Tokens before", whole(baseline)],
          ["Tokens after", whole(entered)],
        ]}
      />
      {baseline === entered && (
        <Note text="The agent would have shown only a preview of the original, so nothing is counted as kept out." />
      )}
      <div class="pair">
        <div>
          <h3>{delivery === "verified" ? "What the model was sent" : "What the agent was given (unverified)"}</h3>
          <Verbatim text={condensed} />
        </div>
        <div>
          <h3>Original</h3>
          {original === null ? <Note text="The saved copy is no longer kept." /> : <Verbatim text={original} />}
        </div>
      </div>
    </>
  );
}

export function OneResult({ id }: { id: number }): JSX.Element {
  const comparison = useRead("governor/result", { id }, ["events"]);
  return (
    <Opened key={id}>
      <Panel title="Condensed result" basis="estimated" tools={<a href={near({ result: "" })}>All results</a>}>
        <Show of={unlessFailed(comparison)}>
          {(result) => (
            <>
              <p class="command">
                <code>{result.command}</code>
                <small>
                  {words(result.family)} · <time dateTime={result.at}>{localTime(result.at)}</time>
                </small>
              </p>
              <Note
                text={`${DELIVERIES[result.delivery].label}. ${DELIVERIES[result.delivery].meaning}`}
                kind={result.delivery === "discarded" ? "problem" : "quiet"}
              />
              {result.delivery !== "discarded" && <Forms result={result} />}
            </>
          )}
        </Show>
      </Panel>
    </Opened>
  );
}
