//! A command, or a search tool of the agent's own, has given its result.

use std::cell::LazyCell;
use std::path::Path;

use super::response::Response;
use super::results::{self, LARGEST_RESULT, ToolResult};
use super::scope::Scope;
use super::shortening::{self, Output};
use super::{before_read, before_shell, read_tracking, replacing, shell_lessons};
use crate::app::state::effect::Effect;
use crate::app::state::holdings::{self, Holdings};
use crate::governor::fold::LONGEST_QUOTED;
use crate::governor::fold::passage::{Origin, hash_lines};
use crate::governor::shorten::{SHORTEST_OUTPUT, Shortener};
use crate::governor::track_record::Stage;
use crate::governor::{Family, Plan, Whole, history, instructions, saved};
use crate::harness::event::{Replacement, ShellResult};
use crate::project::config::Governing;
use crate::syntax::Script;
use crate::text::{self, CHARS_PER_CODE_TOKEN, regex};

/// Such calls are kept as text, within a context's limit.
const LONGEST_CALL_WITH_CD: usize = 256;

/// Most results are short, and are passed on without a parse of their command.
type LazyPlan<'a> = LazyCell<Plan, Box<dyn FnOnce() -> Plan + 'a>>;

pub fn after_command(scope: &mut Scope, call_id: &str, script: &Script, result: &ShellResult) -> Response {
    let mut response = Response::default();
    let started_in = scope.context.started_in.take(call_id);
    let cwd = started_in.as_ref().unwrap_or(&scope.event.cwd);
    let plan: LazyPlan = LazyCell::new(Box::new(|| Plan::of(script.in_bash(), cwd)));
    let call = as_first_given(&mut scope.context.holdings, script.written.trim(), &result.text);

    let stage = govern(scope, &mut response, call_id, &call, &plan, result);
    if stage.is_some() {
        remember_opening_cd(&mut scope.context.holdings, &call, &result.text);
    }
    count_if_long(&mut response, script.written, result);
    if stage != Some(Stage::Condense) && result.preview.is_none() && may_print_files(script.in_bash()) {
        for (path, text) in plan.printed_files(&result.text) {
            after_print(scope, &mut response, call_id, path, &text);
        }
    }
    shell_lessons::learn(scope, &mut response, script, result);
    response
}

pub fn after_search(scope: &mut Scope, call_id: &str, search: &str, family: Family, result: &ShellResult) -> Response {
    let mut response = Response::default();
    let plan: LazyPlan = LazyCell::new(Box::new(|| Plan::of_tool(family)));
    govern(scope, &mut response, call_id, search, &plan, result);
    response
}

/// The agent's shell stays in the folder that it entered, so `cd a && b` is repeated as `b`.
fn remember_opening_cd(holdings: &mut Holdings, call: &str, output: &str) {
    if call.len() <= LONGEST_CALL_WITH_CD
        && let Some(cd) = regex!(r"^cd [^;&|]+(&&|;)\s*").find(call)
    {
        let key = text::short_hash([&call[cd.end()..], output].concat());
        holdings.calls_with_cd.put(&key, call.to_owned());
    }
}

/// The command with its opening `cd`, if it repeats one that had one.
fn as_first_given(holdings: &mut Holdings, command: &str, output: &str) -> String {
    if holdings.calls_with_cd.is_empty() {
        return command.to_owned();
    }
    let key = text::short_hash([command, output].concat());
    holdings.calls_with_cd.take(&key).unwrap_or_else(|| command.to_owned())
}

/// What the agent would show the model of it.
fn shown_tokens(result: &ShellResult) -> i64 {
    match result.preview {
        Some(bytes) => (bytes as f64 / CHARS_PER_CODE_TOKEN) as i64,
        None => text::tokens(&result.text),
    }
}

fn count_if_long(response: &mut Response, command: &str, result: &ShellResult) {
    let tokens = match &response.replacement {
        Some(Replacement::Text(text)) => text::tokens(text),
        _ => shown_tokens(result),
    };
    if tokens >= history::LONG_FROM_TOKENS {
        let command = command.to_owned();
        response.effects.push(Effect::CountLongCommand { command, tokens });
    }
}

fn may_print_files(command: &str) -> bool {
    let mut words = command.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.any(|word| ["cat", "nl", "head", "tail", "sed"].contains(&word))
}

/// A shell command is never denied, and is only known to be a read once it has run.
fn after_print(scope: &mut Scope, response: &mut Response, call_id: &str, path: &Path, received: &str) {
    read_tracking::record_read(scope, response, call_id, path, received);
    if scope.is_heard()
        && !scope.event.agent.has_read_tool
        && let Some(relative) = scope.tracked(path)
        && !scope.context.reads.held.contains_key(&relative)
    {
        before_read::hint_for_part(scope, response, &relative);
    }
}

/// Returns how the result was shortened, if it was.
fn govern(
    scope: &mut Scope,
    response: &mut Response,
    call_id: &str,
    call: &str,
    plan: &LazyPlan,
    result: &ShellResult,
) -> Option<Stage> {
    let is_mirrored = scope.event.agent.replaces_output
        && result.has_failed == Some(false)
        && result.preview.is_none()
        && result.text.len() <= LARGEST_RESULT
        && !(instructions::is_named_in(call) && plan.shows_instructions());
    let hashes = if is_mirrored {
        hash_lines(&result.text)
    } else {
        Vec::new()
    };
    let form = match reason_to_leave_whole(scope, call, result) {
        Some(reason) => Err(reason),
        None => {
            let output = Output {
                call,
                plan,
                result,
                hashes: &hashes,
            };
            shortening::shorter_form(scope, response, &output)
        }
    };

    let family = family_to_count(scope, plan, result, form.as_ref().err());
    if family.is_some() && form.is_err() {
        suggest_where_not_replaced(scope, response, call, plan, result);
    }

    // A marker that names this call means its latest output.
    let origin = Origin::output(call);
    scope.context.holdings.mirror.forget(|held| held.has_name_of(&origin));
    let stage = form.as_ref().ok().map(|shorter| shorter.stage);
    let tool_result = ToolResult {
        call_id,
        call,
        text: &result.text,
        tokens: shown_tokens(result),
        is_numbered: false,
        is_previewed: result.preview.is_some(),
        passage: is_mirrored.then(|| shortening::passage_of(origin, &result.text, hashes)),
        counted_under: family.map(Family::key),
    };
    replacing::pass_on(scope, response, tool_result, form);
    stage
}

/// A long result counts in its family's figures, unless it was asked for whole on purpose.
fn family_to_count(scope: &Scope, plan: &LazyPlan, result: &ShellResult, whole: Option<&Whole>) -> Option<Family> {
    let settings = &scope.config.bash.governor;
    let is_long = result.preview.is_some() || shown_tokens(result) > settings.threshold_tokens.into();
    let is_deliberate = matches!(
        whole,
        Some(Whole::AskedAgain | Whole::SavedCopy | Whole::AfterFailedEdit)
    );
    if !is_long || is_deliberate || !scope.is_heard() {
        return None;
    }
    Some(plan.family()).filter(|family| family.mode(settings) != Governing::Off)
}

/// The reasons that need no parse of the command.
fn reason_to_leave_whole(scope: &mut Scope, call: &str, result: &ShellResult) -> Option<Whole> {
    // A short result, such as a count of its lines, is not the look at the file that has to be whole.
    let has_many_lines = result.text.lines().nth(LONGEST_QUOTED).is_some();
    let may_show = |file: &Path| has_many_lines && holdings::is_named_in(file, call);
    let follows_failed_edit = scope.context.holdings.follows_failed_edit(may_show);
    let shows_undone_edit = scope.context.holdings.shows_undone_edit(&result.text, may_show);
    let is_short = result.text.len() < SHORTEST_OUTPUT && result.full_output.is_none();

    if results::was_last_shortened(scope, call) {
        Some(Whole::AskedAgain)
    } else if saved::mentioned_in(call).is_some() {
        Some(Whole::SavedCopy)
    } else if result.has_failed == Some(true) {
        Some(Whole::Failed)
    } else if is_short || !scope.is_heard() && !has_many_lines {
        Some(Whole::Short)
    } else if scope.context.experiment.is_left_unshortened {
        Some(Whole::Experiment)
    } else if follows_failed_edit {
        Some(Whole::AfterFailedEdit)
    } else if shows_undone_edit {
        Some(Whole::ShowsUndoneEdit)
    } else if !scope.event.agent.replaces_output || !result.is_replaceable || !scope.is_heard() {
        Some(Whole::NotReplaceable)
    } else {
        None
    }
}

/// Where the settings or the agent allow no replacement, the model is told how to get less.
fn suggest_where_not_replaced(
    scope: &mut Scope,
    response: &mut Response,
    call: &str,
    plan: &Plan,
    result: &ShellResult,
) {
    let config = &scope.config.bash.governor;
    let only_suggests = |family: Family| match family.mode(config) {
        Governing::Suggest => true,
        Governing::Replace | Governing::Fold => !scope.event.agent.replaces_output,
        Governing::Off => false,
    };
    if result.has_failed == Some(true) || !plan.families().any(only_suggests) {
        return;
    }
    let shortener = Shortener {
        plan,
        call,
        config,
        runs: &[],
        backed_off: &[],
        no_cut: None,
    };
    if let Some(family) = shortener.needlessly_long(&result.text)
        && only_suggests(family)
    {
        before_shell::suggest_less_output(scope, response, family);
    }
}
