//! Finding the shorter form of a command's or a search's output.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::refetching;
use super::response::Response;
use super::results::{self, ShorterForm};
use super::scope::Scope;
use crate::app::state::holdings::LastResult;
use crate::error::OrWarn;
use crate::governor::fold::passage::{LineHash, Origin, Passage, hash_lines};
use crate::governor::fold::{self, LONGEST_QUOTED};
use crate::governor::shorten::{Shortener, Shorter};
use crate::governor::track_record::Stage;
use crate::governor::{Plan, Whole, condense, saved};
use crate::harness::event::{Replacement, ShellResult};
use crate::project::Project;

const LARGEST_FULL_OUTPUT: usize = 16 << 20;

pub struct Output<'a> {
    pub call: &'a str,
    pub plan: &'a Plan,
    pub result: &'a ShellResult,
    /// Of its lines. Empty if it may not be folded.
    pub hashes: &'a [LineHash],
}

pub fn passage_of(origin: Origin, output: &str, hashes: Vec<LineHash>) -> Passage {
    let lines: Vec<&str> = output.split('\n').collect();
    if fold::holds_diff(&lines) {
        Passage::of_diff(origin, &lines)
    } else {
        Passage::whole(origin, hashes)
    }
}

pub fn shorter_form(scope: &mut Scope, response: &mut Response, output: &Output) -> Result<ShorterForm, Whole> {
    let Output { call, result, .. } = *output;
    let mut runs = Vec::new();
    if output.hashes.len() > LONGEST_QUOTED {
        let lines: Vec<&str> = result.text.split('\n').collect();
        runs = results::held_runs(scope, response, |mirror| mirror.runs_of_output(&lines, output.hashes));
    }
    let config = scope.config.clone();
    let backed_off = results::backed_off(scope);
    let mut shortener = Shortener {
        plan: output.plan,
        call,
        config: &config.bash.governor,
        runs: &runs,
        backed_off: &backed_off,
        no_cut: None,
    };
    if matches!(
        results::last_result(scope, call),
        Some(LastResult::Whole { was_cut: true })
    ) {
        shortener.no_cut = Some(Whole::AskedAgain);
    } else if (shortener.is_flood(&result.text) || !runs.is_empty())
        && refetching::aims_at_missing_lines(&scope.context.holdings, call, &result.text)
    {
        shortener.no_cut = Some(Whole::FetchesCutLines);
        shortener.runs = &[];
    }

    if let Some(path) = &result.full_output {
        return shorter_than_the_agents_cut(scope, &shortener, result, path);
    }
    if let Some(printed) = &result.as_printed
        && shortener.no_cut.is_none()
        && let Some(mut shorter) = condensed_in_full(&shortener, result, printed)
    {
        shorter.thinned = std::iter::once(0..result.text.split('\n').count()).collect();
        results::may_replace(scope, call, printed)?;
        return with_saved_copy(scope, call, shorter, printed.as_bytes());
    }
    if result.text.len() > LARGEST_FULL_OUTPUT {
        return Err(Whole::TooLarge);
    }
    let shorter = shortener.shorten(&result.text)?;
    // The agent is yet to cut it, and ours has to be clearly shorter than that.
    if let Some(bytes) = result.preview
        && shorter.text.len() as f64 > condense::LARGEST_SHARE * bytes as f64
    {
        return Err(Whole::AgentCutsAsMuch);
    }
    results::may_replace(scope, call, &result.text)?;
    with_saved_copy(scope, call, shorter, result.text.as_bytes())
}

/// The agent saved the output at `path`, and shows the model only part of it. Ours has to be shorter than that part.
fn shorter_than_the_agents_cut(
    scope: &mut Scope,
    shortener: &Shortener,
    result: &ShellResult,
    path: &Path,
) -> Result<ShorterForm, Whole> {
    shortener.may_cut(shortener.plan.family())?;
    let original = read_full_output(path).ok_or(Whole::TooLarge)?;
    let whole = String::from_utf8_lossy(&original);
    let copy = copy_path(scope.project, &original)?;

    let mut shorter = match condensed_in_full(shortener, result, &whole) {
        Some(condensed) => condensed,
        None => {
            let limit = result.preview.unwrap_or(result.text.len() / 3);
            let pointer_bytes = condense::pointer(&copy).len() + 1;
            shortener.summarise(&whole, limit.saturating_sub(pointer_bytes))?
        }
    };
    // Only what the model would have seen can be fetched again at our cost.
    let shown_lines = match result.preview {
        Some(_) => 0,
        None => result.text.split('\n').count(),
    };
    shorter.thinned = std::iter::once(0..shown_lines).collect();
    results::may_replace(scope, shortener.call, &whole)?;
    with_saved_copy(scope, shortener.call, shorter, &original)
}

/// The usual cut of the whole output, if that is clearly shorter than what the agent would show.
fn condensed_in_full(shortener: &Shortener, result: &ShellResult, whole: &str) -> Option<Shorter> {
    if result.preview.is_some() {
        return None;
    }
    let without_folding = Shortener {
        runs: &[],
        no_cut: None,
        ..*shortener
    };
    let shorter = without_folding.shorten(whole).ok()?;
    let is_short_enough = shorter.text.len() as f64 <= condense::LARGEST_SHARE * result.text.len() as f64;
    (shorter.stage == Stage::Condense && is_short_enough).then_some(shorter)
}

fn read_full_output(path: &Path) -> Option<Vec<u8>> {
    if !path.is_file() {
        return None;
    }
    let mut output = Vec::new();
    let size = std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_FULL_OUTPUT as u64).read_to_end(&mut output))
        .or_warn("cannot read the output that the agent saved")?;
    (size < LARGEST_FULL_OUTPUT).then_some(output)
}

fn copy_path(project: &Project, original: &[u8]) -> Result<PathBuf, Whole> {
    saved::path_for(project, original)
        .or_warn("there is no place for a copy of shell output")
        .ok_or(Whole::CopyNotSaved)
}

/// Nothing is cut until the original is safely on disk, so this write cannot wait for the effects.
fn with_saved_copy(scope: &Scope, call: &str, shorter: Shorter, original: &[u8]) -> Result<ShorterForm, Whole> {
    let mut text = shorter.text;
    let mut copy = None;
    let mut passage = None;
    match shorter.stage {
        Stage::Fold => passage = Some(passage_of(Origin::output(call), &text, hash_lines(&text))),
        Stage::Condense => {
            let path = copy_path(scope.project, original)?;
            if !scope.is_rehearsal {
                saved::store(&path, original)
                    .or_warn("cannot save a copy of shell output")
                    .ok_or(Whole::CopyNotSaved)?;
            }
            text = format!("{text}\n{}", condense::pointer(&path));
            copy = Some(path);
        }
    }
    Ok(ShorterForm {
        replacement: Replacement::Text(text.clone()),
        shown: text,
        marker: None,
        family: shorter.family.key(),
        stage: shorter.stage,
        thinned: shorter.thinned,
        copy,
        summary: shorter.summary,
        passage,
    })
}
