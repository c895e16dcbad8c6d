//! The shorter form of one output: each section folded first, and cut only if it is still a flood.

use std::ops::Range;

use super::compound::{self, Section};
use super::condense::{self, LARGEST_SHARE};
use super::fold::runs::Run;
use super::fold::{self, Folded, Folding, HEADINGS_MARKER, LONGEST_QUOTED, passing, terminal};
use super::plan::{self, Plan};
use super::track_record::{BackOff, Stage};
use super::{Family, Shape, Whole};
use crate::project::config::{Governing, Governor};
use crate::text::{self, count};

/// A smaller saving is not worth a changed result.
const LEAST_SAVING: usize = 100;
/// Shorter output cannot reach that saving, so its command need not be parsed.
pub const SHORTEST_OUTPUT: usize = 2 * LEAST_SAVING;
/// About the length of the line that points to the saved copy.
const POINTER_BYTES: usize = 100;

pub struct Shortener<'a> {
    pub plan: &'a Plan,
    /// The command, or the search as its tool was given it.
    pub call: &'a str,
    pub config: &'a Governor,
    /// The lines of the output that the context holds.
    pub runs: &'a [Run],
    pub backed_off: &'a [BackOff],
    /// Why nothing may be cut, though it may be folded.
    pub no_cut: Option<Whole>,
}

pub struct Shorter {
    /// A cut result still needs the pointer to its saved copy.
    pub text: String,
    /// The family that lost most.
    pub family: Family,
    pub stage: Stage,
    /// The positions of the lines that may be missing from `text`.
    pub thinned: Vec<Range<usize>>,
    /// What was done, for the person.
    pub summary: String,
}

/// What became of one section.
struct Outcome {
    family: Family,
    folded: Folded,
    is_cut: bool,
    saved: usize,
    /// Why it was not cut.
    reason: Whole,
}

fn bytes(lines: &[impl AsRef<str>]) -> usize {
    lines.iter().map(|line| line.as_ref().len() + 1).sum()
}

impl Shortener<'_> {
    pub fn shorten(&self, output: &str) -> Result<Shorter, Whole> {
        let lines: Vec<&str> = output.split('\n').collect();
        let sections = self.sections(&lines, output);
        let mut outcomes: Vec<Outcome> = sections.iter().map(|section| self.treat(section, &lines)).collect();
        let mut shown: Vec<&str> = Vec::new();
        let mut has_headings = false;
        for Outcome { folded, .. } in &outcomes {
            if folded.has_headings && !has_headings {
                has_headings = true;
                shown.push(HEADINGS_MARKER);
            }
            shown.extend(folded.lines.iter().map(String::as_str));
        }
        let text = shown.join("\n").trim_end_matches('\n').to_owned();
        if text.len() + LEAST_SAVING > output.len() || text.trim().is_empty() {
            outcomes.sort_by_key(|outcome| bytes(&outcome.folded.lines));
            return Err(outcomes.pop().map_or(Whole::Short, |longest| longest.reason));
        }
        let is_cut = outcomes.iter().any(|outcome| outcome.is_cut);
        let thinned: Vec<Range<usize>> = outcomes
            .iter()
            .flat_map(|outcome| outcome.folded.left_out.clone())
            .collect();
        let most_changed = outcomes.iter().max_by_key(|outcome| (outcome.is_cut, outcome.saved));
        let family = most_changed.map_or(Family::Unknown, |outcome| outcome.family);
        let summary = match thinned.iter().map(Range::len).sum() {
            _ if is_cut && self.counts_passes(family) => "passing tests became a count".to_owned(),
            _ if is_cut => format!("a flood of the {} family; the original is saved", family.key()),
            0 if has_headings => "repeated path prefixes became headings".to_owned(),
            0 => "terminal codes were taken out".to_owned(),
            held => format!("the context already holds {}", count(held, "line")),
        };
        Ok(Shorter {
            text,
            family,
            stage: if is_cut { Stage::Condense } else { Stage::Fold },
            thinned,
            summary,
        })
    }

    /// A summary of all of `output` in at most `limit` bytes, to stand in for an agent's own cut of it.
    pub fn summarise(&self, output: &str, limit: usize) -> Result<Shorter, Whole> {
        if self.counts_passes(self.plan.family()) {
            return self.all_but_passes(output, limit);
        }
        Ok(Shorter {
            text: condense::summarise(self.plan, output, limit)?
                .trim_end_matches('\n')
                .to_owned(),
            family: self.plan.family(),
            stage: Stage::Condense,
            thinned: Vec::new(),
            summary: "a summary of all of it took the place of the agent's own cut".to_owned(),
        })
    }

    /// A test run's other lines are all kept, or the agent's own cut stays.
    fn all_but_passes(&self, output: &str, limit: usize) -> Result<Shorter, Whole> {
        let shorter = Self {
            runs: &[],
            no_cut: None,
            ..*self
        }
        .shorten(output)?;
        if shorter.stage == Stage::Condense && shorter.text.len() <= limit {
            Ok(shorter)
        } else {
            Err(Whole::TooLarge)
        }
    }

    pub fn may_cut(&self, family: Family) -> Result<(), Whole> {
        match (family.mode(self.config), &self.no_cut) {
            (mode @ (Governing::Off | Governing::Suggest), _) => Err(Whole::Switch(family, mode)),
            (Governing::Fold, _) if family != Family::Test => Err(Whole::Switch(family, Governing::Fold)),
            (_, Some(reason)) => Err(reason.clone()),
            _ if self.is_backed_off(family, Stage::Condense) => Err(Whole::BackedOff),
            _ => Ok(()),
        }
    }

    /// The family whose hint fits this output, if the agent could have asked for less.
    pub fn needlessly_long(&self, output: &str) -> Option<Family> {
        let lines: Vec<&str> = output.split('\n').collect();
        let longest = self
            .sections(&lines, output)
            .into_iter()
            .max_by_key(|section| bytes(&lines[section.lines.clone()]))?;
        let (family, text) = (plan::family_of(&longest.parts), lines[longest.lines].join("\n"));
        let could_be_less = |part: &&plan::Part| match part.shape {
            Shape::Run { .. } => part.is_unbounded(family) && !part.shows_instructions && !part.may_show_diff,
            _ => part.shape.family() == family && condense::must_pass_whole(part, &text).is_none(),
        };
        let is_deliberate = longest.parts.iter().any(|part| part.shows_instructions);
        (self.is_flood(&text) && !is_deliberate && longest.parts.iter().any(could_be_less)).then_some(family)
    }

    /// Dividing may read files, which is worth it only where lines could go.
    fn sections(&self, lines: &[&str], output: &str) -> Vec<Section<'_>> {
        if lines.len() > LONGEST_QUOTED || self.is_flood(output) {
            compound::divide(self.plan, lines)
        } else {
            compound::undivided(self.plan, lines)
        }
    }

    pub fn is_flood(&self, text: &str) -> bool {
        text::tokens(text) > self.config.threshold_tokens.into()
    }

    fn is_backed_off(&self, family: Family, stage: Stage) -> bool {
        self.backed_off
            .iter()
            .any(|back_off| back_off.family == family.key() && back_off.stage == stage)
    }

    fn treat(&self, section: &Section, all_lines: &[&str]) -> Outcome {
        let lines = &all_lines[section.lines.clone()];
        let family = match plan::family_of(&section.parts) {
            Family::Unknown if self.runs_something(section) && passing::is_test_run(lines) => Family::Test,
            family => family,
        };
        let untouched = || Folded {
            lines: lines.iter().map(|&line| line.to_owned()).collect(),
            ..Folded::default()
        };
        let folded = self.fold(section, all_lines, family);
        let cut = self.cut(section, lines, family, folded.as_ref().ok());
        let (folded, is_cut, reason) = match (cut, folded) {
            (Ok(lines), _) => {
                let left_out = if family == Family::Listing {
                    Vec::new()
                } else {
                    vec![section.lines.clone()]
                };
                (
                    Folded {
                        lines,
                        left_out,
                        has_headings: false,
                    },
                    true,
                    Whole::TooLittleSaved,
                )
            }
            (Err(reason), Ok(folded)) => (folded, false, reason),
            (Err(_), Err(reason)) => (untouched(), false, reason),
        };
        Outcome {
            family,
            saved: bytes(lines).saturating_sub(bytes(&folded.lines)),
            folded,
            is_cut,
            reason,
        }
    }

    fn runs_something(&self, section: &Section) -> bool {
        section.parts.iter().any(|part| matches!(part.shape, Shape::Run { .. }))
    }

    /// The family in the section whose switch forbids any change.
    fn forbidding(&self, section: &Section, family: Family) -> Option<Whole> {
        let others = section
            .parts
            .iter()
            .map(|part| part.shape.family())
            .filter(|&other| other != Family::Unknown);
        let forbidding = others.chain([family]).find(|family| !family.is_folded(self.config))?;
        Some(Whole::Switch(forbidding, forbidding.mode(self.config)))
    }

    fn fold(&self, section: &Section, lines: &[&str], family: Family) -> Result<Folded, Whole> {
        if let Some(reason) = self.forbidding(section, family) {
            return Err(reason);
        }
        let shows_instructions = section.parts.iter().any(|part| part.shows_instructions);
        if shows_instructions && family != Family::Search {
            return Err(Whole::Instructions);
        }
        if !self.config.fold {
            return Err(Whole::Setting("bash.governor.fold"));
        }
        let holds_diff = fold::holds_diff(&lines[section.lines.clone()]);
        let is_quoted = holds_diff || shows_instructions || section.may_show_diff() || lines.len() <= LONGEST_QUOTED;
        let keeps_repeats = is_quoted || self.counts_passes(family) || self.is_backed_off(family, Stage::Fold);
        // In a diff by words, only colour tells what was added from what was removed.
        let needs_colour = ["color-words", "word-diff", "color-moved", "difft"]
            .iter()
            .any(|flag| self.call.contains(flag));
        // Unless colour was asked for, a code among a file's lines is part of the file.
        let quotes_files = holds_diff || section.has(Family::Search);
        let may_be_content = section.has(Family::Print) || quotes_files && !self.call.contains("--color");
        let folding = Folding {
            lines,
            section: section.lines.clone(),
            call: self.call,
            runs: if keeps_repeats { &[] } else { self.runs },
            strips_codes: !may_be_content && !needs_colour,
            makes_headings: !section.has(Family::Print) && !holds_diff && !self.counts_passes(family),
        };
        Ok(folding.fold())
    }

    fn counts_passes(&self, family: Family) -> bool {
        family == Family::Test && family.mode(self.config) == Governing::Fold
    }

    fn cut(
        &self,
        section: &Section,
        lines: &[&str],
        family: Family,
        folded: Option<&Folded>,
    ) -> Result<Vec<String>, Whole> {
        if let Some(reason) = self.forbidding(section, family) {
            return Err(reason);
        }
        if self.counts_passes(family) {
            return self.may_cut(family).and_then(|()| self.without_passes(section, lines));
        }
        let original = lines.join("\n");
        let remaining = folded.map_or_else(|| original.clone(), |folded| folded.lines.join("\n"));
        // A listing's own short form names every file, so it need not wait for folding to fail.
        let is_listing_all_new = family == Family::Listing && folded.is_none_or(|folded| folded.left_out.is_empty());
        if !self.is_flood(if is_listing_all_new { &original } else { &remaining }) {
            return Err(match lines.len() {
                ..=LONGEST_QUOTED => Whole::Short,
                _ if section.may_show_diff() => Whole::MayHoldDiff,
                _ => Whole::NothingHeld,
            });
        }
        self.may_cut(family)?;
        let part = self.only_part(section, family).ok_or(Whole::UnknownShape)?;
        let cut = condense::condensed(part, &original)?;
        let size = cut.chars().count() + POINTER_BYTES;
        let is_worth_its_loss = size as f64 <= LARGEST_SHARE * original.chars().count() as f64
            && (cut.len() as f64) < remaining.len() as f64 * if is_listing_all_new { 1.1 } else { LARGEST_SHARE };
        if !is_worth_its_loss {
            return Err(Whole::TooLittleSaved);
        }
        Ok(cut.trim_end_matches('\n').split('\n').map(str::to_owned).collect())
    }

    /// The one part by whose rules the section can be cut. Any run is cut alike, whatever else is mixed in.
    fn only_part<'a>(&self, section: &Section<'a>, family: Family) -> Option<&'a plan::Part> {
        match section.parts[..] {
            // The agent's own search tool gives no command by which to read its lines.
            [only] if matches!(only.shape, Shape::Run { .. }) && !family.is_run() => None,
            [only] => Some(only),
            _ if section
                .parts
                .iter()
                .any(|part| part.shows_instructions || part.may_show_diff) =>
            {
                None
            }
            _ => section
                .parts
                .iter()
                .copied()
                .find(|part| family.is_run() && matches!(part.shape, Shape::Run { .. })),
        }
    }

    fn without_passes(&self, section: &Section, lines: &[&str]) -> Result<Vec<String>, Whole> {
        if section.parts.iter().any(|part| part.shows_instructions) {
            return Err(Whole::Instructions);
        }
        // A file's own lines may look like passing tests.
        if section.has(Family::Print) || section.has(Family::Search) || section.may_show_diff() {
            return Err(Whole::UnknownShape);
        }
        let plain: Vec<_> = lines.iter().map(|line| terminal::plain(line)).collect();
        let counted = passing::counted(&plain.iter().map(AsRef::as_ref).collect::<Vec<_>>());
        counted
            .filter(|counted| bytes(counted) + POINTER_BYTES + LEAST_SAVING <= bytes(lines))
            .ok_or(Whole::TooLittleSaved)
    }
}
