// A rule in words.
import type { RuleView, Section } from "../../api.gen";
import { counted } from "../../format";

export const SECTIONS: Record<Section, string> = {
  "do-not-repeat": "Do not repeat",
  preferences: "Preference",
  learnings: "Learning",
  decisions: "Decision",
  other: "Other",
};

export function hasBans(rule: RuleView): boolean {
  return rule.patterns.length + rule.commands.length + rule.protected.length > 0;
}

/** It was blocked under the first release, which knew only text that an edit adds. */
export function isFirstBlock(rule: RuleView): boolean {
  return rule.blocks && rule.approved_patterns !== null;
}

/** Where it stands in the file, which tells apart two rules with one text. */
export function placeOf({ section, topic, date, line }: RuleView): string {
  const heading = section === "other" && topic ? [topic] : [SECTIONS[section], topic];
  return [...heading, date, `line ${line}`].filter(Boolean).join(" · ");
}

export function approvalOf(rule: RuleView): string {
  if (!rule.blocks) return "reviewed";
  return `reviewed, blocks ${rule.commands.length > 0 && !isFirstBlock(rule) ? "edits and commands" : "edits"}`;
}

export function listed(label: string, items: string[]): string {
  return items.length > 0 ? `${label} \`${items.join("`, `")}\`` : "";
}

export function factsOf(rule: RuleView): string {
  const isSaved = rule.line > 0;
  const facts = [
    listed("matches", rule.patterns),
    listed("bans running", rule.commands),
    listed("protects", rule.protected),
    !hasBans(rule) && "a lesson, recalled when it bears on the work",
    listed("in", rule.paths),
    listed("except in", rule.except),
    rule.too_long && "long, so quoted in part",
    isFirstBlock(rule) && listed("as first approved, it blocks only edit tools that add", rule.approved_patterns ?? []),
    isSaved && (hasBans(rule) || rule.hits > 0) && counted(rule.hits, "hit"),
  ];
  return facts.filter(Boolean).join(" · ");
}
