//! A read, search or shell result, a shorter form of it, and what is known about its call.

use std::ops::Range;
use std::path::PathBuf;

use super::forgetting;
use super::response::Response;
use super::scope::Scope;
use crate::app::state::holdings::LastResult;
use crate::governor::Whole;
use crate::governor::fold::mirror::Mirror;
use crate::governor::fold::passage::Passage;
use crate::governor::fold::runs::Run;
use crate::governor::track_record::{BackOff, Stage};
use crate::harness::event::Replacement;
use crate::harness::host::OtherHooks;
use crate::text::{self, secrets};

/// A larger result is neither folded nor remembered. No agent passes one to its model.
pub const LARGEST_RESULT: usize = 1 << 20;

pub struct ToolResult<'a> {
    pub call_id: &'a str,
    /// Equal for a call that is repeated.
    pub call: &'a str,
    pub text: &'a str,
    /// Of what the agent would show the model.
    pub tokens: i64,
    pub is_numbered: bool,
    /// The model gets only the start of `text`.
    pub is_previewed: bool,
    /// What enters the mirror if it passes whole.
    pub passage: Option<Passage>,
    /// The family whose figures count it even if it passes whole.
    pub counted_under: Option<&'static str>,
}

pub struct ShorterForm {
    pub replacement: Replacement,
    /// The lines that the model gets.
    pub shown: String,
    /// Says what a read lacks.
    pub marker: Option<String>,
    pub family: &'static str,
    pub stage: Stage,
    /// The positions of the lines that may be missing.
    pub thinned: Vec<Range<usize>>,
    /// Where the original of a cut result is saved.
    pub copy: Option<PathBuf>,
    pub summary: String,
    /// The lines as the model gets them, if later results may fold against them.
    pub passage: Option<Passage>,
}

pub fn context_key(scope: &Scope, call: &str) -> String {
    let event = scope.event;
    text::short_hash(
        [
            &scope.project.id,
            event.agent.name,
            &event.session,
            &event.subagent,
            call,
        ]
        .join("\0"),
    )
}

/// The same for every context of the project. A fork is not told which session it came from.
pub fn project_key(scope: &Scope, call: &str) -> String {
    text::short_hash([&scope.project.id, call].join("\0"))
}

pub fn last_result(scope: &Scope, call: &str) -> Option<LastResult> {
    let last_results = &scope.context.holdings.last_results;
    if last_results.is_empty() {
        return None;
    }
    last_results.get(&context_key(scope, call)).cloned()
}

pub fn was_last_shortened(scope: &Scope, call: &str) -> bool {
    matches!(last_result(scope, call), Some(LastResult::Shortened(_)))
}

/// The families that are not shortened for now, because their results kept being fetched again.
pub fn backed_off(scope: &Scope) -> Vec<BackOff> {
    let services = scope.services;
    services
        .track_records
        .backed_off(&services.store, &scope.project.id, scope.time())
}

/// The lines of a result that the context is sure to hold.
pub fn held_runs(scope: &mut Scope, response: &mut Response, find: impl FnOnce(&Mirror) -> Vec<Run>) -> Vec<Run> {
    let runs = find(&scope.context.holdings.mirror);
    if runs.is_empty()
        || forgetting::may_have_missed_events(scope)
        || forgetting::forgets_on_catching_up(scope, response)
    {
        return Vec::new();
    }
    runs
}

/// The costly checks, which wait until there is a shorter form to send. Rewrites race and the last one wins,
/// so ours could undo another hook's redaction.
pub fn may_replace(scope: &mut Scope, call: &str, original: &str) -> Result<(), Whole> {
    if scope.services.sightings.has_rewriting_hook(&scope.event.session) {
        return Err(Whole::OtherHookRewrites("seen in what the model received".to_owned()));
    }
    if last_result(scope, call).is_none() && is_stored_as_shortened(scope, call) {
        let key = context_key(scope, call);
        scope
            .context
            .holdings
            .last_results
            .put(&key, LastResult::Shortened(None));
        return Err(Whole::AskedAgain);
    }
    match scope.event.host.other_hooks() {
        OtherHooks::Rewriting(place) => Err(Whole::OtherHookRewrites(place)),
        OtherHooks::Unclear(place) if secrets::are_in(original) => Err(Whole::OtherHookMayRedact(place)),
        _ => Ok(()),
    }
}

/// Whether a marker that this context does not remember may have promised the whole of this call's result.
fn is_stored_as_shortened(scope: &Scope, call: &str) -> bool {
    let is_stored = |key: String| scope.services.shortened_calls.contains(&scope.services.store, &key);
    is_stored(context_key(scope, call)) || scope.context.holdings.is_continued && is_stored(project_key(scope, call))
}
