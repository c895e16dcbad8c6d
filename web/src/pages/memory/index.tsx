import type { JSX } from "preact";
import { useRead } from "../../api";
import { Note } from "../../parts";
import { current, link } from "../../place";
import { Fixes } from "./fixes";
import { Journal } from "./journal";
import { Rules } from "./rules";
import "./memory.css";

const TABS: Record<string, string> = { rules: "Rules", fixes: "Fixes", journal: "Session log" };

export function Memory({ mayReview }: { mayReview: boolean }): JSX.Element {
  const { project, tab = "rules" } = current();
  const silence = useRead("reception", {}, ["files"], true).value?.silence ?? [];
  return (
    <>
      {silence.map((text) => (
        <Note key={text} text={text} kind="problem" />
      ))}
      <nav class="tabs" aria-label="Kinds of memory">
        {Object.entries(TABS).map(([key, label]) => (
          <a
            key={key}
            href={link({ project, page: "memory", tab: key })}
            aria-current={key === tab ? "true" : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      {tab === "fixes" ? <Fixes /> : tab === "journal" ? <Journal /> : <Rules mayReview={mayReview} />}
    </>
  );
}
