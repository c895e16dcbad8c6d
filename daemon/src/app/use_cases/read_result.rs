//! A read has given its result, which is folded against what the context holds of the same file.

use std::path::{Path, PathBuf};

use super::read_tracking::{self, call_of};
use super::response::Response;
use super::results::{self, LARGEST_RESULT, ShorterForm, ToolResult};
use super::scope::Scope;
use super::{refetching, replacing};
use crate::app::state::note::{Note, Validity};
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

struct Read<'a> {
    call: String,
    file: PathBuf,
    range: &'a ReadRange,
    result: &'a ReadResult,
    /// Of its lines. Empty if it may not be folded.
    hashes: Vec<LineHash>,
}

pub fn handle(scope: &mut Scope, call_id: &str, path: &Path, range: &ReadRange, result: &ReadResult) -> Response {
    let mut response = Response::default();
    let file = normalise(path);
    let is_mirrored = scope.event.agent.replaces_output
        && result.is_verbatim
        && result.content.len() <= LARGEST_RESULT
        && !instructions::is_file(&file);
    let read = Read {
        call: call_of(&file, range),
        file,
        range,
        result,
        hashes: if is_mirrored {
            hash_lines(&result.content)
        } else {
            Vec::new()
        },
    };
    let form = match reason_to_leave_whole(scope, &read) {
        Some(reason) => Err(reason),
        None => folded(scope, &mut response, &read),
    };

    let mirror = &mut scope.context.holdings.mirror;
    mirror.outdate(&read.file, result.first_line, &read.hashes);
    let origin = Origin::Read(read.file);
    let passage = if result.first_line == 1 && range.is_whole() && result.is_replaceable {
        Passage::whole(origin, read.hashes)
    } else {
        Passage::part(origin, result.first_line, read.hashes)
    };
    let tool_result = ToolResult {
        call_id,
        call: &read.call,
        text: &result.content,
        tokens: text::tokens(&result.content),
        is_numbered: true,
        is_previewed: false,
        passage: is_mirrored.then_some(passage),
        counted_under: None,
    };
    replacing::pass_on(scope, &mut response, tool_result, form);
    read_tracking::record_read(scope, &mut response, call_id, path, &result.content);
    response
}

/// The agent told the model that the file is unchanged, and sent none of it.
pub fn after_unchanged(scope: &mut Scope, path: &Path, range: &ReadRange) -> Response {
    let mut response = Response::default();
    scope.context.holdings.agent_answers_repeats = true;
    response.explain("left alone", Whole::AgentAnswersRepeats.to_string());
    if results::was_last_shortened(scope, &call_of(&normalise(path), range)) {
        let text = "wolfd: to get the lines left out of that read, give it another offset or limit.";
        response.note(Note::new(FAMILY, text.to_owned(), Validity::Call { once: None }));
    }
    response
}

fn reason_to_leave_whole(scope: &mut Scope, read: &Read) -> Option<Whole> {
    let Read { call, file, result, .. } = read;
    let holdings = &mut scope.context.holdings;
    let follows_failed_edit = holdings.follows_failed_edit(|failed| failed == file);
    let shows_undone_edit = holdings.shows_undone_edit(&result.content, |edited| edited == file);
    let agent_answers_repeats = result.agent_answers_repeats || holdings.agent_answers_repeats;

    if results::was_last_shortened(scope, call) || was_refused(scope, file) {
        Some(Whole::AskedAgain)
    } else if saved::mentioned_in(call).is_some() {
        Some(Whole::SavedCopy)
    } else if follows_failed_edit {
        Some(Whole::AfterFailedEdit)
    } else if shows_undone_edit {
        Some(Whole::ShowsUndoneEdit)
    } else if result.content.lines().nth(LONGEST_QUOTED).is_none() {
        Some(Whole::Short)
    } else if scope.context.experiment.is_left_unshortened {
        Some(Whole::Experiment)
    } else if instructions::is_file(file) {
        Some(Whole::Instructions)
    } else if !scope.config.reads.fold {
        Some(Whole::Setting("reads.fold"))
    } else if scope.config.reads.duplicate_mode == Duplicates::Off {
        Some(Whole::Setting("reads.duplicate_mode"))
    } else if agent_answers_repeats {
        Some(Whole::AgentAnswersRepeats)
    } else if !scope.event.agent.replaces_output || !result.is_replaceable || !scope.is_heard() {
        Some(Whole::NotReplaceable)
    } else {
        None
    }
}

/// Whether the model was refused this file, and has not had it since.
fn was_refused(scope: &Scope, file: &Path) -> bool {
    let refused = &scope.context.reads.refused;
    !refused.is_empty()
        && scope
            .tracked(file)
            .is_some_and(|relative| refused.contains_key(&relative))
}

fn folded(scope: &mut Scope, response: &mut Response, read: &Read) -> Result<ShorterForm, Whole> {
    let Read {
        call,
        file,
        result,
        hashes,
        ..
    } = read;
    let is_same_file = |origin: &Origin| origin.file() == Some(file);
    let runs = results::held_runs(scope, response, |mirror| mirror.runs(hashes, is_same_file));
    if runs.is_empty() {
        return Err(Whole::NothingHeld);
    }
    let lines: Vec<&str> = text::split_lines(&result.content).collect();
    let folding = fold::read::Read {
        name: &short_name(file),
        lines: &lines,
        first_line: result.first_line,
        is_whole: read.range.is_whole(),
    };
    let folded = folding.fold(&runs).ok_or(Whole::NothingHeld)?;

    if refetching::aims_at_missing_lines(&scope.context.holdings, call, &result.content) {
        return Err(Whole::FetchesCutLines);
    }
    if fold::holds_diff(&lines) {
        return Err(Whole::Review);
    }
    if results::backed_off(scope)
        .iter()
        .any(|back_off| back_off.family == FAMILY)
    {
        return Err(Whole::BackedOff);
    }
    results::may_replace(scope, call, &result.content)?;

    let kept = folded.kept;
    let origin = Origin::Read(file.clone());
    Ok(ShorterForm {
        passage: Some(Passage::part(
            origin,
            result.first_line + kept.start,
            hashes[kept.clone()].to_vec(),
        )),
        shown: lines[kept.clone()].join("\n"),
        marker: Some(folded.marker),
        family: FAMILY,
        stage: Stage::Fold,
        thinned: vec![0..kept.start, kept.end..lines.len()],
        copy: None,
        summary: format!("the context already holds {}", count(lines.len() - kept.len(), "line")),
        replacement: Replacement::Lines(kept),
    })
}

/// Its folder tells one `index.ts` from another.
fn short_name(file: &Path) -> String {
    let above_its_folder = file.ancestors().nth(2).unwrap_or(Path::new(""));
    file.strip_prefix(above_its_folder)
        .unwrap_or(file)
        .display()
        .to_string()
}
