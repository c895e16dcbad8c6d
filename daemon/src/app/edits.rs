//! Edits: the rules and past fixes that bear on one, and what follows from it.

use super::context::remember;
use super::expected::Expected;
use super::holdings::Awaited;
use super::results::LARGEST_RESULT;
use super::turn::Turn;
use super::{Arrival, Engine};
use crate::anatomy::touches::{self, Touch};
use crate::governor::fold::passage::{Origin, Passage, hash_lines};
use crate::governor::instructions;
use crate::harness::event::FileEdit;
use crate::memory::rules::{self, Rule};
use crate::memory::{buglog, cerebrum};
use crate::project::{files, normalise};
use crate::receipts::Operation;
use crate::text;

const MOST_RULES_PER_EDIT: usize = 5;

impl Turn<'_> {
    pub(super) fn before_edits(&mut self, call_id: &str, edits: &[FileEdit]) {
        let files = edits.iter().map(|edit| normalise(&edit.path)).collect();
        remember(&mut self.context.lock().holdings.open_edits, call_id, files);
        edits.iter().for_each(|edit| self.before_edit(edit));
    }

    pub(super) fn after_edits(&mut self, call_id: &str, edits: &[FileEdit]) {
        self.context.lock().holdings.open_edits.shift_remove(call_id);
        for edit in edits {
            self.mirror_edit(call_id, edit);
            self.after_edit(edit);
        }
    }

    pub(super) fn after_failed_edits(&mut self, call_id: &str, edits: &[FileEdit]) {
        let holdings = &mut self.context.lock().holdings;
        holdings.open_edits.shift_remove(call_id);
        edits.iter().for_each(|edit| holdings.fail_edit(&normalise(&edit.path)));
    }

    /// `edit` is as the model gave it.
    pub(super) fn mirror_changes(&self, edit: &FileEdit) {
        let (file, mirror) = (normalise(&edit.path), &mut self.context.lock().holdings.mirror);
        for (before, after) in &edit.changes {
            if let Some(before) = before {
                mirror.apply_edit(&file, before, after);
            }
        }
    }

    /// What the model wrote is in its context.
    fn mirror_edit(&self, call_id: &str, edit: &FileEdit) {
        let file = normalise(&edit.path);
        let mut context = self.context.lock();
        context.holdings.mirror.mark_edited(&file);
        for (before, after) in &edit.changes {
            match before {
                Some(before) => context.holdings.edit_traces.add(&file, before, after),
                None => context.holdings.edit_traces.forget(&file),
            }
        }
        drop(context);
        if !self.event.agent.reports_batches {
            self.mirror_changes(edit);
        }
        let is_mirrored =
            self.event.agent.replaces_output && self.arrival != Arrival::Replay && !instructions::is_file(&file);
        let Some(text) = edit
            .whole_text()
            .filter(|text| is_mirrored && text.len() <= LARGEST_RESULT)
        else {
            return;
        };
        let passage = Passage::whole(Origin::Written(file), hash_lines(text));
        if self.event.agent.reports_batches {
            let original = Some(Expected::new(text, false));
            let awaited = Awaited {
                subject: self.subject(),
                original,
                passage: Some(passage),
                counted_under: None,
                sent: None,
            };
            self.context.lock().holdings.await_delivery(call_id, awaited);
        } else {
            self.context.lock().holdings.mirror.add(passage);
        }
    }

    fn before_edit(&mut self, edit: &FileEdit) {
        let Some(relative) = self.tracked(&edit.path).filter(|_| self.is_heard) else {
            return;
        };
        let book = self.worktree.rules.get();
        let mut broken: Vec<&Rule> = Vec::new();
        for (before, after) in &edit.changes {
            let before = || {
                before
                    .clone()
                    .or_else(|| files::read(&edit.path).ok()?)
                    .unwrap_or_default()
            };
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
            let kind = if approvals.contains_key(hash) {
                "reviewed rule"
            } else {
                "project note"
            };
            let is_said = match blocks(rule) {
                true => {
                    self.denial.is_none()
                        && self
                            .denial
                            .replace(format!(
                                "wolfd: this edit of {relative} is blocked by a reviewed rule, {cited}"
                            ))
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
                if blocks(rule) {
                    self.on_delivery(booking)
                } else {
                    self.with_last_note(booking)
                }
            }
        }
    }

    fn after_edit(&mut self, edit: &FileEdit) {
        let Some(relative) = self.tracked(&edit.path) else {
            return self
                .project
                .relative(&edit.path)
                .into_iter()
                .for_each(|name| self.after_state_write(&name));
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
        let Some(&budget) = self.config.context.state_budgets.get(name) else {
            return;
        };
        let tokens = text::prose_tokens(&self.project.read(name).ok().flatten().unwrap_or_default());
        if tokens > budget {
            let note = format!("wolfd: {name} is now ~{tokens} tokens (estimated), over its budget of {budget}.");
            self.note_once_in_session(format!("budget:{name}"), "budget", note);
        }
    }
}
