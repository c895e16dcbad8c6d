import type { JSX } from "preact";
import { useRead } from "../../api";
import type { Reception } from "../../api.gen";
import { Note } from "../../parts";
import { current } from "../../place";
import { Decisions } from "./decisions";
import { KeptOutPanel } from "./figures";
import { OneResult, Results } from "./results";
import { Switches } from "./switches";
import "./governor.css";

function Summary({ mayReview }: { mayReview: boolean }): JSX.Element {
  // A pause may end by the clock, which changes no file.
  const reception = useRead("reception", {}, ["events", "files"], true).value;
  const settings = useRead("governor/settings", {}, ["files"]);
  const heard = reception?.agents.filter((one) => one.is_heard);
  return (
    <>
      {reception?.silence.map((reason) => (
        <Note key={reason} text={`Nothing is shortened at present. ${reason}`} kind="problem" />
      ))}
      <KeptOutPanel heard={heard} mayReview={mayReview} />
      <Switches of={settings} />
      <Results settings={settings.value?.settings} mayCondense={reception && mayCondense(reception)} />
      <Decisions />
    </>
  );
}

/** Not while wolfd is silent, nor if every agent that has run here keeps its results from being replaced. */
function mayCondense({ silence, agents }: Reception): boolean {
  const heard = agents.filter((one) => one.is_heard);
  return silence.length === 0 && (heard.length === 0 || heard.some((one) => one.replaces_output));
}

export function Governor({ mayReview }: { mayReview: boolean }): JSX.Element {
  const { result } = current();
  return result ? <OneResult id={Number(result)} /> : <Summary mayReview={mayReview} />;
}
