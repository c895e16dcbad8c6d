// Which days the figures are of. The link holds them, as a ready range or as dates, and the boxes follow it.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useRead } from "../../api";
import type { Ranges } from "../../api.gen";
import { ZONE } from "../../format";
import { Note, Show } from "../../parts";
import { current, near, type Place } from "../../place";

const USUAL_RANGE = "30d";
const ALL_TIME = "all";
const HALF_TYPED = "Finish the date to see the figures, or leave its box to keep the range as it was.";
const REVERSED = "The first day is after the last. Change either to see the figures.";

/** A missing day leaves that end open. */
export interface Days {
  since?: string;
  until?: string;
}

/** Another range starts the list of sessions from its first page. */
function linkTo(range: Place): string {
  return near({ range: undefined, since: undefined, until: undefined, more: undefined, ...range });
}

function isDate(text?: string): boolean {
  return new Date(text ?? "").toJSON()?.slice(0, 10) === text;
}

/** The daemon has turned the link's other spellings, such as `7d`, into dates. */
function daysInLink(ranges: Ranges): Days & { key?: string } {
  const { range, since, until } = current();
  if (since || until) return { since: ranges.since ?? since, until: ranges.until ?? until };
  const named = (wanted?: string) => ranges.ready.find(({ key }) => key === wanted);
  const ready = named(range) ?? named(USUAL_RANGE);
  return { key: ready?.key, since: ready?.since ?? undefined, until: ready?.until ?? undefined };
}

interface DayBoxProps {
  label: string;
  day?: string;
  linkWith: (day?: string) => string;
  onHalfTyped: (isHalfTyped: boolean) => void;
}

/** Setting its value would end what a person is typing, so it follows only the changes that it did not make. */
function DayBox({ label, day = "", linkWith, onHalfTyped }: DayBoxProps): JSX.Element {
  const box = useRef<HTMLInputElement>(null);
  // The day that the link holds, which may be newer than the last drawing.
  const linked = useRef(day);
  const ownLink = useRef<string | undefined>(undefined);
  const restore = (): void => {
    if (box.current) box.current.value = linked.current;
    onHalfTyped(false);
  };
  useLayoutEffect(() => {
    if (location.hash === ownLink.current) return;
    ownLink.current = undefined;
    linked.current = day;
    restore();
  }, [day, location.hash]);
  const take = ({ currentTarget: { value, validity } }: { currentTarget: HTMLInputElement }): void => {
    if (validity.valid && value !== linked.current) {
      linked.current = value;
      ownLink.current = linkWith(value || undefined);
      location.hash = ownLink.current;
    }
    onHalfTyped(!validity.valid);
  };
  return (
    <input
      ref={box}
      type="date"
      aria-label={label}
      min="1970-01-01"
      max="2999-12-31"
      onInput={take}
      // From one incomplete date to another, the value stays empty and there is no input event.
      onKeyUp={take}
      onBlur={(event) => !event.currentTarget.validity.valid && restore()}
    />
  );
}

/** It shows its children only while the boxes hold a range, so that no figure ever stands under other dates. */
function Picker({ ranges, children }: { ranges: Ranges; children: (days: Days) => ComponentChildren }): JSX.Element {
  const [isHalfTyped, setHalfTyped] = useState(false);
  const { key: chosen, since, until } = daysInLink(ranges);
  const linkWith = (days: Days): string => linkTo(days.since || days.until ? { ...days } : { range: ALL_TIME });
  const isReversed = since && until && since > until;
  return (
    <>
      <div class="range">
        <nav class="tabs" aria-label="Date ranges">
          {ranges.ready.map(({ key, label }) => (
            <a key={key} href={linkTo({ range: key })} aria-current={key === chosen ? "true" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <div class="days">
          <DayBox
            label="First day"
            day={since}
            linkWith={(day) => linkWith({ since: day, until })}
            onHalfTyped={setHalfTyped}
          />
          to
          <DayBox
            label="Last day"
            day={until}
            linkWith={(day) => linkWith({ since, until: day })}
            onHalfTyped={setHalfTyped}
          />
        </div>
      </div>
      {isHalfTyped && <Note text={HALF_TYPED} />}
      {!isHalfTyped && (isReversed ? <Note text={REVERSED} kind="problem" /> : children({ since, until }))}
    </>
  );
}

export function InRange({ children }: { children: (days: Days) => ComponentChildren }): JSX.Element {
  const [since, until] = [current().since, current().until].map((text) => (isDate(text) ? undefined : text));
  // It polls, so that a ready range moves on at midnight.
  const ranges = useRead("usage/ranges", { since, until, zone: ZONE }, ["usage"], true);
  return (
    <>
      <Show of={ranges}>{(value) => <Picker ranges={value}>{children}</Picker>}</Show>
      {!ranges.value && ranges.error && (since || until) && <a href={linkTo({})}>Show the last 30 days</a>}
    </>
  );
}
