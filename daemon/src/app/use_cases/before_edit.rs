//! An edit is about to be made: the rules and past fixes that bear on it.

use super::response::{Response, once_note};
use super::scope::Scope;
use super::{recall, receipts};
use crate::app::state::effect::Effect;
use crate::error::OrWarn;
use crate::harness::event::{FileEdit, TextChange};
use crate::memory::cerebrum;
use crate::memory::rules::Rule;
use crate::project::{files, normalise};
use crate::receipts::Operation;

const MOST_RULES_PER_EDIT: usize = 5;

/// What a person has made of a rule.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Blocking,
    Approved,
    Unreviewed,
}

pub fn handle(scope: &mut Scope, call_id: &str, edits: &[FileEdit]) -> Response {
    let files = edits.iter().map(|edit| normalise(&edit.path)).collect();
    scope.context.holdings.open_edits.put(call_id, files);

    let mut response = Response::default();
    if !scope.is_heard() {
        return response;
    }
    for edit in edits {
        let Some(relative) = scope.ruled(&edit.path) else {
            continue;
        };
        check_rules(scope, &mut response, &relative, edit);
        if response.denial.is_some() {
            break;
        }
        offer_fixes(scope, &mut response, &relative, edit);
    }
    response
}

fn check_rules(scope: &mut Scope, response: &mut Response, relative: &str, edit: &FileEdit) {
    let rulebook = scope.worktree.rules.get();
    let mut broken: Vec<&Rule> = Vec::new();
    for TextChange { before, after } in &edit.changes {
        let text_before = || before.clone().unwrap_or_else(|| text_on_disk(edit));
        broken.extend(
            rulebook
                .value
                .checker
                .by_text(relative, text_before, after)
                .into_iter()
                .map(|breach| breach.rule),
        );
    }
    if broken.is_empty() {
        return;
    }
    for (standing, rule) in by_standing(scope, broken).into_iter().take(MOST_RULES_PER_EDIT) {
        if standing == Standing::Blocking {
            let citation = cite(rule);
            response.denial = Some(format!(
                "wolfd: this edit of {relative} is blocked by a reviewed rule, {citation}"
            ));
            response.on_delivery.extend(bookings(scope, relative, rule, standing));
            return;
        }
        let key = format!("rule:{}:{relative}", rule.entry.hash);
        if scope.reserve(&key) {
            let kind = if standing == Standing::Approved {
                "reviewed rule"
            } else {
                "project note"
            };
            let text = format!(
                "wolfd: the edit of {relative} adds text that matches a {kind}, {}",
                cite(rule)
            );
            let mut note = once_note(key, "rule", text);
            note.on_delivery = bookings(scope, relative, rule, standing);
            response.note(note);
        }
    }
}

/// Empty for a new file, and for one that is not text.
fn text_on_disk(edit: &FileEdit) -> String {
    let text = files::read(&edit.path).or_warn("all that is written counts as added");
    text.flatten().unwrap_or_default()
}

/// The rules that may be cited, those that block first and the others in their own order.
fn by_standing<'a>(scope: &Scope, rules: Vec<&'a Rule>) -> Vec<(Standing, &'a Rule)> {
    let review = scope.review();
    let approvals = review
        .approvals()
        .or_warn("cannot read the approvals")
        .unwrap_or_default();
    let mut citable = Vec::new();
    for rule in rules {
        match approvals.get(&rule.entry.hash) {
            Some(approval) if approval.blocks => citable.push((Standing::Blocking, rule)),
            Some(_) => citable.push((Standing::Approved, rule)),
            None if review.is_strict => {}
            None => citable.push((Standing::Unreviewed, rule)),
        }
    }
    citable.sort_by_key(|(standing, _)| *standing != Standing::Blocking);
    citable
}

fn cite(rule: &Rule) -> String {
    format!("{}:{}: \"{}\"", cerebrum::FILE, rule.entry.line, rule.entry.text)
}

fn bookings(scope: &Scope, relative: &str, rule: &Rule, standing: Standing) -> Vec<Effect> {
    let hash = &rule.entry.hash;
    let mut effects = vec![Effect::CountRuleHit { rule: hash.clone() }];
    if standing != Standing::Unreviewed {
        let evidence = [hash, &scope.event.session, relative];
        effects.extend(receipts::record(scope, Operation::RuleVerified, &evidence));
    }
    effects
}

fn offer_fixes(scope: &mut Scope, response: &mut Response, relative: &str, edit: &FileEdit) {
    let added: Vec<&str> = edit.changes.iter().map(|change| change.after.as_str()).collect();
    let known_fixes = scope.worktree.fixes(&scope.services.store);
    let fixes = known_fixes.recall(|recall| recall.for_edit(relative, &added.join("\n")));
    recall::offer(scope, response, fixes, &format!("that may bear on {relative}"));
}
