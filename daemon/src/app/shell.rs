//! Shell results, and those of an agent's own search tools.

use std::cell::LazyCell;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::context::remember;
use super::holdings::{self, LastResult};
use super::results::{Change, LARGEST_RESULT, ToolResult};
use super::turn::Turn;
use crate::governor::fold::passage::{LineHash, Origin, Passage, hash_lines};
use crate::governor::fold::{self, LONGEST_QUOTED};
use crate::governor::shorten::{SHORTEST_OUTPUT, Shortener, Shorter};
use crate::governor::track_record::Stage;
use crate::governor::{Family, Plan, Whole, condense, history, instructions, saved};
use crate::harness::event::{Replacement, ShellResult};
use crate::project::config::{CapHints, Governing};
use crate::text::{self, CHARS_PER_CODE_TOKEN, regex};

const LARGEST_FULL_OUTPUT: u64 = 16 << 20;
/// Such calls are kept as text, within a context's limit.
const LONGEST_CALL_WITH_CD: usize = 256;

/// What the agent would show the model of it.
fn shown_tokens(result: &ShellResult) -> i64 {
    result.preview.map_or_else(
        || text::tokens(&result.text),
        |bytes| (bytes as f64 / CHARS_PER_CODE_TOKEN) as i64,
    )
}

fn read_full_output(path: &Path) -> Option<Vec<u8>> {
    let file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
    let mut output = Vec::new();
    let size = file.take(LARGEST_FULL_OUTPUT).read_to_end(&mut output).ok()?;
    ((size as u64) < LARGEST_FULL_OUTPUT).then_some(output)
}

fn passage_of(origin: Origin, output: &str, hashes: Vec<LineHash>) -> Passage {
    let lines: Vec<&str> = output.split('\n').collect();
    if fold::holds_diff(&lines) {
        Passage::of_diff(origin, &lines)
    } else {
        Passage::whole(origin, hashes)
    }
}

impl Turn<'_> {
    pub(super) fn before_shell(&mut self, call_id: &str, command: &str) {
        remember(&mut self.context.lock().started_in, call_id, self.event.cwd.clone());
        if self.is_heard && self.config.bash.filter_mode != CapHints::Off {
            let plan = Plan::of(command, &self.event.cwd);
            if plan.is_unbounded_run() && plan.family().mode(&self.config.bash.governor) == Governing::Suggest {
                self.suggest(plan.family());
            }
        }
    }

    fn suggest(&mut self, family: Family) {
        self.note_once(
            format!("suggest:{}", family.key()),
            family.key(),
            family.suggestion().to_owned(),
        );
    }

    pub(super) fn after_shell(&mut self, call_id: &str, command: &str, result: &ShellResult) {
        let cwd = self
            .context
            .lock()
            .started_in
            .shift_remove(call_id)
            .unwrap_or_else(|| self.event.cwd.clone());
        let plan = LazyCell::new(|| Plan::of(command, &cwd));
        let call = self.repeated_call(command.trim(), &result.text);
        let stage = self.govern(call_id, &call, &plan, result);
        if stage.is_some()
            && call.len() <= LONGEST_CALL_WITH_CD
            && let Some(cd) = regex!(r"^cd [^;&|]+(&&|;)\s*").find(&call)
        {
            let key = text::short_hash([&call[cd.end()..], &result.text].concat());
            remember(&mut self.context.lock().holdings.calls_with_cd, &key, call.clone());
        }
        let entered = match &self.replacement {
            Some(Replacement::Text(text)) => text::tokens(text),
            _ => shown_tokens(result),
        };
        if entered >= history::LONG_FROM_TOKENS {
            history::record_command(&self.engine.store, self.project, command, entered, self.event.at);
        }
        let is_print = regex!(r"\b(cat|nl|head|tail|sed)\b").is_match(command);
        if is_print && stage != Some(Stage::Condense) && result.preview.is_none() {
            for (path, text) in plan.printed_files(&result.text) {
                self.after_print(call_id, path, &text);
            }
        }
    }

    /// The agent's shell stays in the folder that it entered, so `cd a && b` is repeated as `b`.
    fn repeated_call(&self, command: &str, output: &str) -> String {
        let calls = &mut self.context.lock().holdings.calls_with_cd;
        if calls.is_empty() {
            return command.to_owned();
        }
        calls
            .shift_remove(&text::short_hash([command, output].concat()))
            .unwrap_or_else(|| command.to_owned())
    }

    pub(super) fn after_search(&mut self, call_id: &str, search: &str, family: Family, result: &ShellResult) {
        self.govern(call_id, search, &LazyCell::new(|| Plan::of_tool(family)), result);
    }

    /// Returns how the result was shortened, if it was.
    fn govern(
        &mut self,
        call_id: &str,
        call: &str,
        plan: &LazyCell<Plan, impl FnOnce() -> Plan>,
        result: &ShellResult,
    ) -> Option<Stage> {
        let is_mirrored = self.event.agent.replaces_output
            && result.has_failed == Some(false)
            && result.preview.is_none()
            && result.text.len() <= LARGEST_RESULT
            && !(instructions::is_named_in(call) && plan.shows_instructions());
        let hashes = if is_mirrored {
            hash_lines(&result.text)
        } else {
            Vec::new()
        };
        let change = self
            .is_wanted_whole(call, result)
            .and_then(|()| self.shorter_form(call, plan, result, &hashes));

        let tokens = shown_tokens(result);
        let is_long = result.preview.is_some() || tokens > self.config.bash.governor.threshold_tokens.into();
        let is_deliberate = matches!(
            change,
            Err(Whole::AskedAgain | Whole::SavedCopy | Whole::AfterFailedEdit)
        );
        let family = (is_long && self.is_heard && !is_deliberate).then(|| plan.family());
        let family = family.filter(|family| family.mode(&self.config.bash.governor) != Governing::Off);
        if family.is_some() && change.is_err() {
            self.suggest_less(call, plan, result);
        }

        // A marker that names this call means its latest output.
        let origin = Origin::output(call);
        self.context
            .lock()
            .holdings
            .mirror
            .forget(|held| held.has_name_of(&origin));
        let stage = change.as_ref().ok().map(|change| change.stage);
        let result = ToolResult {
            call_id,
            call,
            text: &result.text,
            tokens,
            is_numbered: false,
            is_previewed: result.preview.is_some(),
            passage: is_mirrored.then(|| passage_of(origin, &result.text, hashes)),
            counted_under: family.map(Family::key),
        };
        self.conclude(result, change);
        stage
    }

    /// The reasons to leave a result alone that need no parse of its command.
    fn is_wanted_whole(&self, call: &str, result: &ShellResult) -> Result<(), Whole> {
        // A short result, such as a count of its lines, is not the look at the file that has to be whole.
        let is_long = result.text.lines().nth(LONGEST_QUOTED).is_some();
        let may_show = |file: &Path| is_long && holdings::is_named_in(file, call);
        let follows_failed_edit = self.context.lock().holdings.follows_failed_edit(may_show);
        let shows_undone_edit = self.context.lock().holdings.shows_undone_edit(&result.text, may_show);
        let reason = if matches!(self.last_result(call), Some(LastResult::Shortened(_))) {
            Whole::AskedAgain
        } else if saved::mentioned_in(call).is_some() {
            Whole::SavedCopy
        } else if result.has_failed == Some(true) {
            Whole::Failed
        } else if result.text.len() < SHORTEST_OUTPUT && result.full_output.is_none() || !self.is_heard && !is_long {
            Whole::Short
        } else if follows_failed_edit {
            Whole::AfterFailedEdit
        } else if shows_undone_edit {
            Whole::ShowsUndoneEdit
        } else if !self.event.agent.replaces_output || !result.is_replaceable || !self.is_heard {
            Whole::NotReplaceable
        } else {
            return Ok(());
        };
        Err(reason)
    }

    fn suggest_less(&mut self, call: &str, plan: &Plan, result: &ShellResult) {
        let config = self.config.clone();
        let config = &config.bash.governor;
        let shortener = Shortener {
            plan,
            call,
            config,
            runs: &[],
            backed_off: &[],
            no_cut: None,
        };
        let only_suggests = |family: Family| match family.mode(config) {
            Governing::Suggest => true,
            Governing::Replace | Governing::Fold => !self.event.agent.replaces_output,
            Governing::Off => false,
        };
        let could_suggest = plan.families().any(only_suggests) && result.has_failed != Some(true);
        let family = could_suggest.then(|| shortener.needlessly_long(&result.text)).flatten();
        if let Some(family) = family.filter(|&family| only_suggests(family)) {
            self.suggest(family);
        }
    }

    fn shorter_form(
        &self,
        call: &str,
        plan: &Plan,
        result: &ShellResult,
        hashes: &[LineHash],
    ) -> Result<Change, Whole> {
        let mut runs = Vec::new();
        if hashes.len() > LONGEST_QUOTED {
            let lines: Vec<&str> = result.text.split('\n').collect();
            runs = self.held_runs(|mirror| mirror.runs_of_output(&lines, hashes));
        }
        let (config, backed_off) = (&self.config.bash.governor, self.backed_off());
        let mut shortener = Shortener {
            plan,
            call,
            config,
            runs: &runs,
            backed_off: &backed_off,
            no_cut: None,
        };
        if matches!(self.last_result(call), Some(LastResult::Whole { was_cut: true })) {
            shortener.no_cut = Some(Whole::AskedAgain);
        } else if (shortener.is_flood(&result.text) || !runs.is_empty())
            && self.aims_at_missing_lines(call, &result.text)
        {
            shortener.no_cut = Some(Whole::FetchesCutLines);
            shortener.runs = &[];
        }
        if let Some(path) = &result.full_output {
            return self.shorter_than_the_agents_cut(&shortener, result, path);
        }
        if result.text.len() > LARGEST_FULL_OUTPUT as usize {
            return Err(Whole::TooLarge);
        }
        let shorter = shortener.shorten(&result.text)?;
        self.may_replace(call, &result.text)?;
        self.change_to(call, shorter, result.text.as_bytes())
    }

    /// The agent saved the output at `path`, and shows the model only part of it. Ours has to be shorter than that part.
    fn shorter_than_the_agents_cut(
        &self,
        shortener: &Shortener,
        result: &ShellResult,
        path: &Path,
    ) -> Result<Change, Whole> {
        shortener.may_cut(shortener.plan.family())?;
        let original = read_full_output(path).ok_or(Whole::TooLarge)?;
        let whole = String::from_utf8_lossy(&original);
        let copy = self.copy_path(&original)?;
        let limit = result.preview.unwrap_or(result.text.len() / 3);
        let condensed = match result.preview {
            Some(_) => None,
            None => Shortener {
                runs: &[],
                no_cut: None,
                ..*shortener
            }
            .shorten(&whole)
            .ok(),
        };
        let is_short_enough = |shorter: &Shorter| {
            shorter.stage == Stage::Condense
                && shorter.text.len() as f64 <= condense::LARGEST_SHARE * result.text.len() as f64
        };
        let mut shorter = match condensed.filter(is_short_enough) {
            Some(condensed) => condensed,
            None => shortener.summarise(&whole, limit.saturating_sub(condense::pointer(&copy).len() + 1))?,
        };
        // Only what the model would have seen can be fetched again at our cost.
        let shown_lines = if result.preview.is_some() {
            0
        } else {
            result.text.split('\n').count()
        };
        shorter.thinned = std::iter::once(0..shown_lines).collect();
        self.may_replace(shortener.call, &whole)?;
        self.change_to(shortener.call, shorter, &original)
    }

    fn copy_path(&self, original: &[u8]) -> Result<PathBuf, Whole> {
        saved::path_for(self.project, original).map_err(|_| Whole::CopyNotSaved)
    }

    /// Nothing is cut until the original is safely on disk.
    fn change_to(&self, call: &str, shorter: Shorter, original: &[u8]) -> Result<Change, Whole> {
        let Shorter {
            mut text,
            family,
            stage,
            thinned,
            summary,
        } = shorter;
        let mut copy = None;
        if stage == Stage::Condense {
            let path = self.copy_path(original)?;
            saved::store(&path, original).map_err(|error| {
                tracing::warn!(%error, "cannot save a copy of shell output");
                Whole::CopyNotSaved
            })?;
            text = format!("{text}\n{}", condense::pointer(&path));
            copy = Some(path);
        }
        let passage = (stage == Stage::Fold).then(|| passage_of(Origin::output(call), &text, hash_lines(&text)));
        let replacement = Replacement::Text(text.clone());
        Ok(Change {
            replacement,
            shown: text,
            marker: None,
            family: family.key(),
            stage,
            thinned,
            copy,
            summary,
            passage,
        })
    }
}
