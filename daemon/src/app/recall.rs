//! Past fixes, offered before an edit and after a failure.

use std::sync::Arc;

use super::turn::Turn;
use crate::governor::Plan;
use crate::harness::event::ShellResult;
use crate::memory::buglog::{self, Bug};
use crate::memory::{cerebrum, status};
use crate::receipts::Operation;
use crate::text;

const MOST_FIXES: usize = 2;
/// The key of the one reminder that a session may get.
pub const REMINDER: &str = "record-a-fix";

impl Turn<'_> {
    pub(super) fn recall_for_edit(&mut self, relative: &str, added: &str) {
        let fixes = self
            .worktree
            .fixes(self.engine)
            .recall(|recall| recall.for_edit(relative, added));
        self.offer(fixes, &format!("that may bear on {relative}"));
    }

    /// Only ever the best two, so that a file with a long history does not bring two more with each edit.
    fn offer(&mut self, fixes: Vec<(String, Arc<Bug>)>, occasion: &str) {
        if fixes.is_empty() || self.review().is_strict {
            return;
        }
        for (key, bug) in fixes.into_iter().take(MOST_FIXES) {
            let part = |text: &str, limit| text::clip(&text::one_line(text), limit).into_owned();
            let cause = if bug.root_cause.is_empty() {
                String::new()
            } else {
                format!(" Cause: \"{}\"", part(&bug.root_cause, 240))
            };
            let (id, error, fix) = (part(&bug.id, 40), part(&bug.error_message, 160), part(&bug.fix, 500));
            let note = format!(
                "wolfd: a past fix {occasion} ({} {id}). Error: \"{error}\"{cause} Fix: \"{fix}\"",
                buglog::FILE
            );
            if self.note_once(format!("fix:{key}"), "fix", note) {
                self.with_last_note(self.recorder(Operation::FixRetrieved, &[&key, &self.event.session]));
            }
        }
    }

    pub(super) fn learn_from_shell(&mut self, command: &str, result: &ShellResult) {
        if command.contains("wolfctl") || command.contains(".wolf/") {
            self.engine.drain_inbox(self.project);
            let writes = |name: &str, subcommand: &str| {
                command.contains(subcommand) || command.contains(name) && command.contains('>')
            };
            let written = [
                (cerebrum::FILE, "rule add"),
                (buglog::FILE, "bug add"),
                (status::FILE, "> .wolf/STATUS.md"),
            ];
            return written
                .iter()
                .filter(|(name, subcommand)| writes(name, subcommand))
                .for_each(|(name, _)| self.after_state_write(name));
        }
        // A pipe hides the exit status. A search or a print that shows an error's text did not fail.
        let may_have_failed = result.has_failed.is_none() || command.contains('|');
        if self.is_heard && (result.has_failed == Some(true) || may_have_failed) {
            let fixes = self
                .worktree
                .fixes(self.engine)
                .recall(|recall| recall.for_failure(&result.text));
            if !fixes.is_empty()
                && (result.has_failed == Some(true) || Plan::of(command, &self.event.cwd).family().is_run())
            {
                self.offer(fixes, "for this error");
                self.update_session(|session, _| session.said.insert(REMINDER.to_owned()));
            }
        }
        match result.has_failed {
            Some(true) => self.update_session(|session, _| session.checkpoint.on_failure(command, &result.text)),
            Some(false) if self.session().lock().checkpoint.last_failure.is_some() => {
                let ended = self.update_session(|session, _| session.checkpoint.on_success(command));
                ended
                    .filter(|failure| failure.was_worked_on)
                    .into_iter()
                    .for_each(|failure| self.context.lock().mended = Some(failure.command));
            }
            _ => {}
        }
    }

    /// It waits for the next prompt, because a note at the end of a turn would force another.
    pub(super) fn queue_reminder(&mut self) {
        let mended = self.context.lock().mended.take();
        if let Some(command) = mended {
            let note = format!(
                "wolfd: `{}` failed, then passed after edits. `wolfctl bug add` keeps a fix that could be needed again.",
                text::clip(&command, 80)
            );
            self.note_once_in_session(REMINDER.to_owned(), "reminder", note);
        }
    }
}
