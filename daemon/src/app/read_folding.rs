//! A read's result: folded against what the context holds of the same file.

use std::path::Path;

use super::holdings::LastResult;
use super::results::{Change, LARGEST_RESULT, ToolResult};
use super::turn::Turn;
use crate::governor::fold::passage::{LineHash, Origin, Passage, hash_lines};
use crate::governor::fold::{self, LONGEST_QUOTED};
use crate::governor::track_record::Stage;
use crate::governor::{Whole, instructions, saved};
use crate::harness::event::{ReadRange, ReadResult, Replacement};
use crate::project::config::Duplicates;
use crate::project::normalise;
use crate::text::{self, count};

/// What reads are booked under, beside the families of shell output.
const FAMILY: &str = "read";

/// Equal for a read that is repeated.
pub(super) fn call_of(file: &Path, range: &ReadRange) -> String {
    format!("{} {}", file.display(), range.words)
}

/// Its folder tells one `index.ts` from another.
fn short_name(file: &Path) -> String {
    let above_its_folder = file.ancestors().nth(2).unwrap_or(Path::new(""));
    file.strip_prefix(above_its_folder)
        .unwrap_or(file)
        .display()
        .to_string()
}

impl Turn<'_> {
    pub(super) fn govern_read(&mut self, call_id: &str, path: &Path, range: &ReadRange, read: &ReadResult) {
        let file = normalise(path);
        let call = call_of(&file, range);
        let is_mirrored = self.event.agent.replaces_output
            && read.is_verbatim
            && read.content.len() <= LARGEST_RESULT
            && !instructions::is_file(&file);
        let hashes = if is_mirrored {
            hash_lines(&read.content)
        } else {
            Vec::new()
        };
        let change = self
            .is_read_wanted_whole(&call, &file, read)
            .and_then(|()| self.folded(&call, &file, range, read, &hashes));
        self.context
            .lock()
            .holdings
            .mirror
            .outdate(&file, read.first_line, &hashes);
        let origin = Origin::Read(file);
        let passage = match read.first_line {
            1 if range.is_whole() && read.is_replaceable => Passage::whole(origin, hashes),
            first_line => Passage::part(origin, first_line, hashes),
        };
        let result = ToolResult {
            call_id,
            call: &call,
            text: &read.content,
            tokens: text::tokens(&read.content),
            is_numbered: true,
            is_previewed: false,
            passage: is_mirrored.then_some(passage),
            counted_under: None,
        };
        self.conclude(result, change);
    }

    fn is_read_wanted_whole(&self, call: &str, file: &Path, read: &ReadResult) -> Result<(), Whole> {
        let follows_failed_edit = self
            .context
            .lock()
            .holdings
            .follows_failed_edit(|failed| failed == file);
        let shows_undone_edit = self
            .context
            .lock()
            .holdings
            .shows_undone_edit(&read.content, |edited| edited == file);
        let agent_answers_repeats = read.agent_answers_repeats || self.context.lock().holdings.agent_answers_repeats;
        let reason = if matches!(self.last_result(call), Some(LastResult::Shortened(_))) || self.was_refused(file) {
            Whole::AskedAgain
        } else if saved::mentioned_in(call).is_some() {
            Whole::SavedCopy
        } else if follows_failed_edit {
            Whole::AfterFailedEdit
        } else if shows_undone_edit {
            Whole::ShowsUndoneEdit
        } else if read.content.lines().nth(LONGEST_QUOTED).is_none() {
            Whole::Short
        } else if instructions::is_file(file) {
            Whole::Instructions
        } else if !self.config.reads.fold {
            Whole::Setting("reads.fold")
        } else if self.config.reads.duplicate_mode == Duplicates::Off {
            Whole::Setting("reads.duplicate_mode")
        } else if agent_answers_repeats {
            Whole::AgentAnswersRepeats
        } else if !self.event.agent.replaces_output || !read.is_replaceable || !self.is_heard {
            Whole::NotReplaceable
        } else {
            return Ok(());
        };
        Err(reason)
    }

    fn folded(
        &self,
        call: &str,
        file: &Path,
        range: &ReadRange,
        read: &ReadResult,
        hashes: &[LineHash],
    ) -> Result<Change, Whole> {
        let runs = self.held_runs(|mirror| mirror.runs(hashes, |origin| origin.file() == Some(file)));
        if runs.is_empty() {
            return Err(Whole::NothingHeld);
        }
        let lines: Vec<&str> = text::split_lines(&read.content).collect();
        let (name, first_line) = (short_name(file), read.first_line);
        let folding = fold::read::Read {
            name: &name,
            lines: &lines,
            first_line,
            is_whole: range.is_whole(),
        };
        let folded = folding.fold(&runs).ok_or(Whole::NothingHeld)?;
        if self.aims_at_missing_lines(call, &read.content) {
            return Err(Whole::FetchesCutLines);
        }
        if fold::holds_diff(&lines) {
            return Err(Whole::Review);
        }
        if self.backed_off().iter().any(|back_off| back_off.family == FAMILY) {
            return Err(Whole::BackedOff);
        }
        self.may_replace(call, &read.content)?;
        let kept_hashes = hashes[folded.kept.clone()].to_vec();
        Ok(Change {
            passage: Some(Passage::part(
                Origin::Read(file.to_owned()),
                first_line + folded.kept.start,
                kept_hashes,
            )),
            shown: lines[folded.kept.clone()].join("\n"),
            marker: Some(folded.marker),
            family: FAMILY,
            stage: Stage::Fold,
            thinned: vec![0..folded.kept.start, folded.kept.end..lines.len()],
            copy: None,
            summary: format!(
                "the context already holds {}",
                count(lines.len() - folded.kept.len(), "line")
            ),
            replacement: Replacement::Lines(folded.kept),
        })
    }

    /// The agent told the model that the file is unchanged, and sent none of it.
    pub(super) fn after_unchanged_read(&mut self, path: &Path, range: &ReadRange) {
        self.context.lock().holdings.agent_answers_repeats = true;
        self.decide("left alone", Whole::AgentAnswersRepeats.to_string());
        if matches!(
            self.last_result(&call_of(&normalise(path), range)),
            Some(LastResult::Shortened(_))
        ) {
            self.note(
                FAMILY,
                "wolfd: to get the lines left out of that read, give it another offset or limit.".to_owned(),
            );
        }
    }
}
