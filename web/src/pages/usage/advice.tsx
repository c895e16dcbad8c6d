// The ranked advice with which `wolfctl report` opens.
import type { JSX } from "preact";
import { useRead } from "../../api";
import type { Avoidable, Conclusion, Period, Rebuilds } from "../../api.gen";
import { cost, counted, dollars, tokens, whole } from "../../format";
import { Note, Panel, Prose, Show } from "../../parts";

/** Its share of the whole is named only from one percent on. */
function amount({ usd, is_partial }: Avoidable, wholeCost: number | null): string {
  const inDollars = dollars(usd, is_partial);
  if (usd === null || !wholeCost || usd > wholeCost || usd < wholeCost / 100) return inDollars;
  const percent = ((100 * usd) / wholeCost).toLocaleString("en-US", {
    maximumFractionDigits: 0,
    roundingMode: "halfEven",
  });
  return `${inDollars}, or ${percent}%`;
}

function ofUnexplained({ count, extra_usd, unpriced }: Rebuilds): string {
  return (
    `Besides, ${counted(count, "request")} lost the cache for a reason that the logs do not show. ` +
    `The extra cost is ${dollars(extra_usd, unpriced > 0)}. ` +
    "A change of MCP servers, tools or settings within a session can do that, and so can the provider."
  );
}

function summary({ totals, avoidable }: Conclusion): string {
  if (totals.requests === 0) return "Advice needs usage to go by.";
  const spent = totals.cost_usd === null ? `${whole(tokens(totals))} tokens without a price` : cost(totals);
  if (avoidable.length === 0) return `No avoidable cost stands out in ${spent}.`;
  const overlap = avoidable.length > 1 ? " They overlap, so they do not add up." : "";
  return `Avoidable costs, out of ${spent}.${overlap}`;
}

function Ranking({ conclusion }: { conclusion: Conclusion }): JSX.Element {
  const { totals, avoidable, unexplained } = conclusion;
  return (
    <>
      <Note text={summary(conclusion)} />
      {avoidable.length > 0 && (
        <ol class="advice">
          {avoidable.map((one) => (
            <li key={one.cause}>
              <p>
                <span class="strong">
                  {one.title}: {amount(one, totals.cost_usd)}
                </span>{" "}
                <span class={`tag ${one.basis}`}>{one.basis}</span>
              </p>
              <p class="quiet">{one.evidence}</p>
              <p>
                <Prose text={one.action} />
              </p>
            </li>
          ))}
        </ol>
      )}
      {unexplained && <Note text={ofUnexplained(unexplained)} />}
    </>
  );
}

export function Advice({ period }: { period: Period }): JSX.Element {
  const conclusion = useRead("usage/advice", period, ["usage"], true);
  return (
    <Panel title="Advice">
      <Show of={conclusion}>{(value) => <Ranking conclusion={value} />}</Show>
    </Panel>
  );
}
