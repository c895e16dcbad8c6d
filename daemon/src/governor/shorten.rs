//! The shorter form of one output: each section folded first, and cut only if it is still a flood.

use std::ops::Range;

use super::compound::{self, Section};
use super::condense::{self, LARGEST_SHARE};
use super::family::Family;
use super::fold::runs::Run;
use super::fold::{self, Folded, Folding, HEADINGS_MARKER, LONGEST_QUOTED, passing, terminal};
use super::output::to_owned;
use super::plan::{Part, Plan};
use super::track_record::{BackOff, Stage};
use super::whole::Whole;
use crate::project::config::{Governing, Governor};
use crate::text::{self, count};

/// A smaller saving is not worth a changed result.
const LEAST_SAVING: usize = 100;
/// Shorter output cannot reach that saving, so its command need not be parsed.
pub const SHORTEST_OUTPUT: usize = 2 * LEAST_SAVING;
/// About the length of the line that points to the saved copy.
const POINTER_BYTES: usize = 100;
/// A listing's own short form names every file, so it is preferred to a folded one of about its size.
const LARGEST_SHARE_OF_FOLDED_LISTING: f64 = 1.1;
/// In a diff by words, only colour tells what was added from what was removed.
const NEEDING_COLOUR: [&str; 4] = ["color-words", "word-diff", "color-moved", "difft"];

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
    saved_bytes: usize,
    /// `None` if it was cut.
    why_not_cut: Option<Whole>,
}

impl Outcome {
    fn is_cut(&self) -> bool {
        self.why_not_cut.is_none()
    }
}

fn bytes(lines: &[impl AsRef<str>]) -> usize {
    lines.iter().map(|line| line.as_ref().len() + 1).sum()
}

/// The sections as one text. The first that has headings is preceded by the line that explains them.
fn joined(outcomes: &[Outcome]) -> String {
    let first_with_headings = outcomes.iter().position(|outcome| outcome.folded.has_headings);
    let mut lines: Vec<&str> = Vec::new();
    for (position, outcome) in outcomes.iter().enumerate() {
        if Some(position) == first_with_headings {
            lines.push(HEADINGS_MARKER);
        }
        lines.extend(outcome.folded.lines.iter().map(String::as_str));
    }
    lines.join("\n").trim_end_matches('\n').to_owned()
}

/// The longest section speaks for the whole output.
fn why_whole(outcomes: Vec<Outcome>) -> Whole {
    match outcomes.into_iter().max_by_key(|outcome| bytes(&outcome.folded.lines)) {
        Some(longest) => longest.why_not_cut.unwrap_or(Whole::TooLittleSaved),
        None => Whole::Short,
    }
}

/// Whether the agent could have had less from this part, which printed some of `text`.
fn could_be_less(part: &Part, family: Family, text: &str) -> bool {
    if part.shape.is_run() {
        return part.is_unbounded(family) && !part.may_show_diff;
    }
    part.shape.family() == family && condense::must_pass_whole(part, text).is_none()
}

/// The one part by whose rules the section can be cut. Any run is cut alike, whatever else is mixed in.
fn ruling_part<'a>(section: &Section<'a>, family: Family) -> Option<&'a Part> {
    if let [only] = section.parts[..] {
        // The agent's own search tool gives no command by which to read its lines.
        let is_agents_tool = only.shape.is_run() && !family.is_run();
        return (!is_agents_tool).then_some(only);
    }
    if !family.is_run() || section.shows_instructions() || section.may_show_diff() {
        return None;
    }
    section.first_run()
}

fn why_no_flood_is_whole(section: &Section) -> Whole {
    if section.lines.len() <= LONGEST_QUOTED {
        Whole::Short
    } else if section.may_show_diff() {
        Whole::MayHoldDiff
    } else {
        Whole::NothingHeld
    }
}

fn without_passes(section: &Section, lines: &[&str]) -> Result<Vec<String>, Whole> {
    if section.shows_instructions() {
        return Err(Whole::Instructions);
    }
    // A file's own lines may look like passing tests.
    if section.has(Family::Print) || section.has(Family::Search) || section.may_show_diff() {
        return Err(Whole::UnknownShape);
    }
    let plain: Vec<_> = lines.iter().map(|line| terminal::plain(line)).collect();
    let plain: Vec<&str> = plain.iter().map(AsRef::as_ref).collect();
    match passing::counted(&plain) {
        Some(counted) if bytes(&counted) + POINTER_BYTES + LEAST_SAVING <= bytes(lines) => Ok(counted),
        _ => Err(Whole::TooLittleSaved),
    }
}

impl Shortener<'_> {
    pub fn shorten(&self, output: &str) -> Result<Shorter, Whole> {
        let lines: Vec<&str> = output.split('\n').collect();
        let sections = self.sections(&lines, output);
        let outcomes: Vec<Outcome> = sections.iter().map(|section| self.treat(section, &lines)).collect();
        let text = joined(&outcomes);
        if text.len() + LEAST_SAVING > output.len() || text.trim().is_empty() {
            return Err(why_whole(outcomes));
        }
        let most_changed = outcomes
            .iter()
            .max_by_key(|outcome| (outcome.is_cut(), outcome.saved_bytes));
        let family = most_changed.map_or(Family::Unknown, |outcome| outcome.family);
        let stage = if outcomes.iter().any(Outcome::is_cut) {
            Stage::Condense
        } else {
            Stage::Fold
        };
        Ok(Shorter {
            text,
            family,
            stage,
            summary: self.what_was_done(&outcomes, family, stage),
            thinned: outcomes
                .into_iter()
                .flat_map(|outcome| outcome.folded.left_out)
                .collect(),
        })
    }

    fn what_was_done(&self, outcomes: &[Outcome], family: Family, stage: Stage) -> String {
        if stage == Stage::Condense {
            if self.counts_passes(family) {
                return "passing tests became a count".to_owned();
            }
            return format!("a flood of the {} family; the original is saved", family.key());
        }
        let left_out = outcomes.iter().flat_map(|outcome| &outcome.folded.left_out);
        let held: usize = left_out.map(Range::len).sum();
        if held > 0 {
            format!("the context already holds {}", count(held, "line"))
        } else if outcomes.iter().any(|outcome| outcome.folded.has_headings) {
            "repeated path prefixes became headings".to_owned()
        } else {
            "terminal codes were taken out".to_owned()
        }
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
        let without_context = Self {
            runs: &[],
            no_cut: None,
            ..*self
        };
        let shorter = without_context.shorten(output)?;
        if shorter.stage == Stage::Condense && shorter.text.len() <= limit {
            Ok(shorter)
        } else {
            Err(Whole::TooLarge)
        }
    }

    pub fn may_cut(&self, family: Family) -> Result<(), Whole> {
        let mode = family.mode(self.config);
        if mode != Governing::Replace && !self.counts_passes(family) {
            return Err(Whole::Switch(family, mode));
        }
        if let Some(reason) = &self.no_cut {
            return Err(reason.clone());
        }
        if self.is_backed_off(family, Stage::Condense) {
            return Err(Whole::BackedOff);
        }
        Ok(())
    }

    /// The family whose hint fits this output, if the agent could have asked for less.
    pub fn needlessly_long(&self, output: &str) -> Option<Family> {
        let lines: Vec<&str> = output.split('\n').collect();
        let sections = self.sections(&lines, output);
        let longest = sections
            .iter()
            .max_by_key(|section| bytes(&lines[section.lines.clone()]))?;
        let text = lines[longest.lines.clone()].join("\n");
        if !self.is_flood(&text) || longest.shows_instructions() {
            return None;
        }
        let family = longest.family();
        let is_needless = longest.parts.iter().any(|part| could_be_less(part, family, &text));
        is_needless.then_some(family)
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

    /// A test run that is set to fold loses nothing but the lines of its passing tests.
    fn counts_passes(&self, family: Family) -> bool {
        family == Family::Test && family.mode(self.config) == Governing::Fold
    }

    fn treat(&self, section: &Section, all_lines: &[&str]) -> Outcome {
        let lines = &all_lines[section.lines.clone()];
        let mut family = section.family();
        if family == Family::Unknown && section.first_run().is_some() && passing::is_test_run(lines) {
            family = Family::Test;
        }
        let outcome = |folded: Folded, why_not_cut| Outcome {
            family,
            saved_bytes: bytes(lines).saturating_sub(bytes(&folded.lines)),
            folded,
            why_not_cut,
        };
        let untouched = || Folded {
            lines: to_owned(lines),
            ..Folded::default()
        };
        if let Some(reason) = self.forbidding_switch(section, family) {
            return outcome(untouched(), Some(reason));
        }
        let folded = self.fold(section, all_lines, family);
        match (self.cut(section, lines, family, folded.as_ref().ok()), folded) {
            (Ok(lines), _) => {
                let mut cut = Folded {
                    lines,
                    ..Folded::default()
                };
                // A listing holds no text that a later call could fetch again.
                if family != Family::Listing {
                    cut.left_out.push(section.lines.clone());
                }
                outcome(cut, None)
            }
            (Err(why_not_cut), Ok(folded)) => outcome(folded, Some(why_not_cut)),
            (Err(_), Err(why_not_folded)) => outcome(untouched(), Some(why_not_folded)),
        }
    }

    /// The switch of any family in the section that forbids every change.
    fn forbidding_switch(&self, section: &Section, family: Family) -> Option<Whole> {
        let of_parts = section.parts.iter().map(|part| part.shape.family());
        let mut families = of_parts.filter(|&other| other != Family::Unknown).chain([family]);
        let forbidding = families.find(|family| !family.is_folded(self.config))?;
        Some(Whole::Switch(forbidding, forbidding.mode(self.config)))
    }

    fn fold(&self, section: &Section, all_lines: &[&str], family: Family) -> Result<Folded, Whole> {
        if section.shows_instructions() && family != Family::Search {
            return Err(Whole::Instructions);
        }
        if !self.config.fold {
            return Err(Whole::Setting("bash.governor.fold"));
        }
        let holds_diff = fold::holds_diff(&all_lines[section.lines.clone()]);
        let is_quoted =
            holds_diff || section.shows_instructions() || section.may_show_diff() || all_lines.len() <= LONGEST_QUOTED;
        let keeps_repeats = is_quoted || self.counts_passes(family) || self.is_backed_off(family, Stage::Fold);
        let quotes_code = section.has(Family::Print) || section.shows_definitions();
        let folding = Folding {
            lines: all_lines,
            section: section.lines.clone(),
            call: self.call,
            runs: if keeps_repeats { &[] } else { self.runs },
            strips_codes: !quotes_code && !self.codes_may_matter(section, holds_diff),
            makes_headings: !quotes_code && !holds_diff && !self.counts_passes(family),
        };
        Ok(folding.fold())
    }

    fn codes_may_matter(&self, section: &Section, holds_diff: bool) -> bool {
        if NEEDING_COLOUR.iter().any(|flag| self.call.contains(flag)) {
            return true;
        }
        // Unless colour was asked for, a code among a file's lines is part of the file.
        let quotes_files = holds_diff || section.has(Family::Search);
        quotes_files && !self.call.contains("--color")
    }

    fn cut(
        &self,
        section: &Section,
        lines: &[&str],
        family: Family,
        folded: Option<&Folded>,
    ) -> Result<Vec<String>, Whole> {
        if section.shows_definitions() {
            return Err(Whole::Range);
        }
        if self.counts_passes(family) {
            self.may_cut(family)?;
            return without_passes(section, lines);
        }
        let original = lines.join("\n");
        let after_folding = folded.map_or_else(|| original.clone(), |folded| folded.lines.join("\n"));
        // A listing's own short form names every file, so it need not wait for folding to fail.
        let is_listing_all_new = family == Family::Listing && folded.is_none_or(|folded| folded.left_out.is_empty());
        let judged = if is_listing_all_new { &original } else { &after_folding };
        if !self.is_flood(judged) {
            return Err(why_no_flood_is_whole(section));
        }
        self.may_cut(family)?;
        let part = ruling_part(section, family).ok_or(Whole::UnknownShape)?;
        let cut = condense::condensed(part, &original)?;

        let size_with_pointer = cut.chars().count() + POINTER_BYTES;
        let beats_original = size_with_pointer as f64 <= LARGEST_SHARE * original.chars().count() as f64;
        let share_of_folded = if is_listing_all_new {
            LARGEST_SHARE_OF_FOLDED_LISTING
        } else {
            LARGEST_SHARE
        };
        let beats_folding = (cut.len() as f64) < share_of_folded * after_folding.len() as f64;
        if !beats_original || !beats_folding {
            return Err(Whole::TooLittleSaved);
        }
        Ok(cut.trim_end_matches('\n').split('\n').map(str::to_owned).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    /// The stage that a search of this many lines reaches, or why it stays whole.
    fn stage(lines: usize, mode: Governing, no_cut: Option<Whole>) -> Result<Stage, Whole> {
        let line = |number| format!("src/deep/file{}.rs:{number}:{}\n", number / 10, "needle ".repeat(12));
        let output: String = (0..lines).map(line).collect();
        let call = "rg -n needle";
        let shortener = Shortener {
            plan: &Plan::of(call, Path::new("/absent")),
            call,
            config: &Governor {
                mode,
                ..Governor::default()
            },
            runs: &[],
            backed_off: &[],
            no_cut,
        };
        Ok(shortener.shorten(&output)?.stage)
    }

    #[test]
    fn output_is_cut_only_if_it_is_still_a_flood_after_folding() {
        assert_eq!(stage(3, Governing::Replace, None), Err(Whole::Short));
        assert_eq!(stage(40, Governing::Replace, None), Ok(Stage::Fold));
        assert_eq!(stage(300, Governing::Replace, None), Ok(Stage::Condense));
    }

    #[test]
    fn a_flood_that_may_not_be_cut_is_still_folded_unless_its_switch_forbids_that_too() {
        assert_eq!(stage(300, Governing::Replace, Some(Whole::Failed)), Ok(Stage::Fold));
        assert_eq!(stage(300, Governing::Fold, None), Ok(Stage::Fold));
        assert_eq!(
            stage(300, Governing::Suggest, None),
            Err(Whole::Switch(Family::Search, Governing::Suggest))
        );
    }
}
