//! Telling the model what `cerebrum.md` says about an event: the bans that it breaks, or else one lesson.

use super::receipts;
use super::response::{Response, once_note};
use super::scope::Scope;
use crate::app::advice::{Adviser, Finding, Judgement, RuledEdit, Standing};
use crate::app::state::effect::Effect;
use crate::harness::event::{ShellResult, Tool};
use crate::harness::prompts;
use crate::memory::cerebrum;
use crate::memory::lessons::{Moment, Occasion, Task};
use crate::memory::rules::{Ban, Rule};
use crate::receipts::Operation;
use crate::syntax::Script;

const MOST_BANS_PER_CALL: usize = 5;

/// `None` if the reply goes nowhere, or there are no entries.
fn adviser<'a>(scope: &Scope<'a>) -> Option<Adviser<'a>> {
    if !scope.is_heard() {
        return None;
    }
    Adviser::of(scope.services, scope.worktree)
}

pub fn before_edit(scope: &mut Scope, response: &mut Response, edits: &[RuledEdit]) {
    if let Some(adviser) = adviser(scope) {
        tell(scope, response, &adviser, adviser.judge_edits(edits));
    }
}

pub fn before_command(scope: &mut Scope, response: &mut Response, script: &Script) {
    if let Some(adviser) = adviser(scope) {
        let judgement = adviser.judge_command(&script.steps(), &scope.event.cwd);
        tell(scope, response, &adviser, judgement);
    }
}

/// All that is left of the rules while wolfd is off.
pub fn refuse_if_blocked(scope: &Scope, response: &mut Response, tool: &Tool) {
    let (steps, edits) = match tool {
        Tool::Shell { command } => (Some(Script::of_bash(command).steps()), &[][..]),
        Tool::PowerShell { command } => (Some(Script::of_powershell(command).steps()), &[][..]),
        Tool::Edit(edits) => (None, &edits[..]),
        Tool::Read { .. } | Tool::Search { .. } | Tool::Other => return,
    };
    let Some(adviser) = adviser(scope) else { return };
    let edits = Vec::from_iter(edits.iter().filter_map(|edit| RuledEdit::of(scope.project, edit)));
    let judgement = match steps {
        Some(steps) => adviser.judge_command(&steps, &scope.event.cwd),
        None => adviser.judge_edits(&edits),
    };
    if let Some(finding) = judgement.findings.first()
        && finding.standing == Standing::Blocking
    {
        refuse(scope, response, finding);
    }
}

pub fn after_command(scope: &mut Scope, response: &mut Response, script: &Script, result: &ShellResult) {
    // A pipe hides the exit status.
    if result.has_failed == Some(false) && !script.written.contains('|') {
        return;
    }
    let Some(adviser) = adviser(scope) else { return };
    let steps = match result.has_failed {
        Some(true) => Some(script.steps()),
        _ => Occasion::shows_failure(|| script.steps(), &result.text),
    };
    if let Some(steps) = steps {
        teach(scope, response, &adviser, &[Occasion::failure(&steps, &result.text)]);
    }
}

pub fn at_prompt(scope: &mut Scope, response: &mut Response, prompt: &str) {
    if let Some(adviser) = adviser(scope)
        && let Some(typed) = prompts::own_words(prompt)
    {
        let occasion = Occasion::prompt(&typed);
        let task = adviser.task(&occasion);
        scope.context.task = Task::default();
        teach(scope, response, &adviser, &[occasion]);
        scope.context.task = task;
    }
}

fn tell(scope: &mut Scope, response: &mut Response, adviser: &Adviser, judgement: Judgement) {
    if let Some(finding) = judgement.findings.first()
        && finding.standing == Standing::Blocking
    {
        return refuse(scope, response, finding);
    }
    let mut told = 0;
    for finding in &judgement.findings {
        let key = format!("rule:{}:{}", finding.rule.entry.hash, subject_of(finding));
        if told < MOST_BANS_PER_CALL && scope.reserve(&key) {
            told += 1;
            warn(scope, response, finding, key);
        }
    }
    if judgement.findings.is_empty() {
        teach(scope, response, adviser, &judgement.occasions);
    }
}

fn refuse(scope: &Scope, response: &mut Response, finding: &Finding) {
    let action = match &finding.file {
        Some(file) => format!("edit of {file}"),
        None => "command".to_owned(),
    };
    let citation = cite(finding.rule, &finding.quotation());
    response.denial = Some(format!(
        "wolfd: this {action} is blocked by a reviewed rule, {citation}"
    ));
    let bookings = bookings(scope, finding.rule, finding.standing, subject_of(finding));
    response.on_delivery.extend(bookings);
}

fn warn(scope: &mut Scope, response: &mut Response, finding: &Finding, key: String) {
    let file = subject_of(finding);
    let what = match finding.ban {
        Ban::Text(_) => format!("the edit of {file} adds text that matches"),
        Ban::Path(_) => format!("{file} is protected by"),
        Ban::Command(_) => "this command matches".to_owned(),
    };
    let text = format!(
        "wolfd: {what} a {}, {}",
        kind_of(finding.standing),
        cite(finding.rule, &finding.quotation())
    );
    let mut note = once_note(key, "rule", text);
    note.on_delivery = bookings(scope, finding.rule, finding.standing, file);
    response.note(note);
    // The context now holds the entry.
    scope.reserve(&lesson_key(finding.rule));
}

fn teach(scope: &mut Scope, response: &mut Response, adviser: &Adviser, occasions: &[Occasion]) {
    let is_unheard = |rule: &Rule| !scope.context.said.contains(&lesson_key(rule));
    let Some((lesson, occasion)) = adviser.lesson(occasions, &scope.context.task, is_unheard) else {
        return;
    };
    let key = lesson_key(lesson.rule);
    scope.reserve(&key);
    let subject = match occasion.moment {
        Moment::Prompt => "this request",
        Moment::Command => "this command",
        Moment::Failure => "this error",
        Moment::Edit => occasion.path.as_deref().unwrap_or_default(),
    };
    let kind = kind_of(adviser.standing_of(lesson.rule));
    let citation = cite(lesson.rule, &lesson.quotation());
    let mut note = once_note(
        key,
        "lesson",
        format!("wolfd: a {kind} that may bear on {subject}, {citation}"),
    );
    let rule = lesson.rule.entry.hash.clone();
    note.on_delivery.push(Effect::CountRuleHit { rule });
    response.note(note);
}

fn lesson_key(rule: &Rule) -> String {
    format!("lesson:{}", rule.entry.hash)
}

fn subject_of<'a>(finding: &'a Finding) -> &'a str {
    finding.file.as_deref().unwrap_or("a command")
}

fn kind_of(standing: Standing) -> &'static str {
    match standing {
        Standing::Unreviewed => "project note",
        Standing::Approved | Standing::Blocking => "reviewed rule",
    }
}

fn cite(rule: &Rule, quotation: &str) -> String {
    let (line, id) = (rule.entry.line, rule.entry.id());
    format!("{}:{line}: \"{quotation}\" (id {id})", cerebrum::FILE)
}

fn bookings(scope: &Scope, rule: &Rule, standing: Standing, subject: &str) -> Vec<Effect> {
    let hash = &rule.entry.hash;
    let mut effects = vec![Effect::CountRuleHit { rule: hash.clone() }];
    if standing != Standing::Unreviewed {
        let evidence = [hash, &scope.event.session, subject];
        effects.extend(receipts::record(scope, Operation::RuleVerified, &evidence));
    }
    effects
}
