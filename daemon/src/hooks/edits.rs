//! Edits: the rules and past fixes that bear on one, and what follows from it.

use super::Engine;
use super::context::remember;
use super::event::FileEdit;
use super::turn::Turn;
use crate::anatomy::touches::{self, Touch};
use crate::memory::rules::{self, Rule};
use crate::memory::{buglog, cerebrum};
use crate::project::files;
use crate::receipts::Operation;
use crate::text;

const MOST_RULES_PER_EDIT: usize = 5;

impl Turn<'_> {
    pub(super) fn before_edit(&mut self, edit: &FileEdit) {
        let Some(relative) = self.tracked(&edit.path).filter(|_| self.is_heard) else { return };
        let book = self.worktree.rules.get();
        let mut broken: Vec<&Rule> = Vec::new();
        for (before, after) in &edit.changes {
            let before = || before.clone().or_else(|| files::read(&edit.path).ok()?).unwrap_or_default();
            broken.extend(book.value.broken_by(&relative, before, after));
        }
        if !broken.is_empty() {
            self.cite_rules(&relative, broken);
        }
        if self.denial.is_none() {
            let added: Vec<&str> = edit.changes.iter().map(|change| change.1.as_str()).collect();
            self.recall_for_edit(&relative, &added.join("\n"));
        }
    }

    fn cite_rules(&mut self, relative: &str, mut broken: Vec<&Rule>) {
        let review = self.review();
        let approvals = review.approvals().unwrap_or_default();
        let blocks = |rule: &Rule| approvals.get(&rule.entry.hash).is_some_and(|approval| approval.blocks);
        broken.retain(|rule| !review.is_strict || approvals.contains_key(&rule.entry.hash));
        broken.sort_by_key(|rule| !blocks(rule));
        for rule in broken.into_iter().take(MOST_RULES_PER_EDIT) {
            let cerebrum::Entry { hash, text, line, .. } = &rule.entry;
            let cited = format!("{}:{line}: \"{text}\"", cerebrum::FILE);
            let kind = if approvals.contains_key(hash) { "reviewed rule" } else { "project note" };
            let is_said = match blocks(rule) {
                true => {
                    self.denial.is_none()
                        && self
                            .denial
                            .replace(format!("wolfd: this edit of {relative} is blocked by a reviewed rule, {cited}"))
                            .is_none()
                }
                false => {
                    self.denial.is_none()
                        && self.note_once(
                            format!("rule:{hash}:{relative}"),
                            "rule",
                            format!("wolfd: the edit of {relative} adds text that matches a {kind}, {cited}"),
                        )
                }
            };
            if is_said {
                let (project, hash) = (self.project.id.clone(), hash.clone());
                let record = approvals
                    .contains_key(&hash)
                    .then(|| self.recorder(Operation::RuleVerified, &[&hash, &self.event.session, relative]));
                let booking = move |engine: &Engine| {
                    rules::record_hit(&engine.store, project, hash);
                    record.into_iter().for_each(|record| record(engine));
                };
                if blocks(rule) { self.on_delivery(booking) } else { self.with_last_note(booking) }
            }
        }
    }

    pub(super) fn after_edit(&mut self, edit: &FileEdit) {
        let Some(relative) = self.tracked(&edit.path) else {
            return self.project.relative(&edit.path).into_iter().for_each(|name| self.after_state_write(&name));
        };
        self.worktree.index.mark_edit(relative.clone());
        remember(&mut self.context.lock().in_flight, &relative, ());
        let tokens = edit.changes.iter().map(|change| text::tokens(&change.1)).sum();
        self.update_session(|session, at| {
            session.checkpoint.on_edit(&relative);
            session.log_edit(&relative, tokens, at);
        });
        touches::record(&self.engine.store, self.account(), relative, Touch::Edit, self.event.at);
    }

    /// After something may have written one of the files in `.wolf/`.
    pub(super) fn after_state_write(&mut self, name: &str) {
        if name == buglog::FILE {
            self.worktree.fixes(self.engine);
            self.update_session(|session, _| session.said.insert(super::recall::REMINDER.to_owned()));
        }
        let Some(&budget) = self.config.context.state_budgets.get(name) else { return };
        let tokens = text::prose_tokens(&self.project.read(name).ok().flatten().unwrap_or_default());
        if tokens > budget {
            let note = format!("wolfd: {name} is now ~{tokens} tokens (estimated), over its budget of {budget}.");
            self.note_once_in_session(format!("budget:{name}"), "budget", note);
        }
    }
}
