//! Putting into words what was done with an event, for `wolfctl explain`.

use std::path::Path;

use jiff::Timestamp;

use super::Arrival;
use super::turn::{Note, Turn};
use crate::harness::event::{Call, Kind, Tool};
use crate::records::decisions::{self, Decision};
use crate::text::secrets;

/// What was done, and why.
pub struct Verdict {
    outcome: &'static str,
    reason: String,
}

impl Turn<'_> {
    pub(super) fn decide(&mut self, outcome: &'static str, reason: String) {
        self.verdict = Some(Verdict { outcome, reason });
    }

    /// Records something that holds whether or not the reply arrives.
    pub(super) fn decide_aside(&self, outcome: &str, reason: &str) {
        self.decide_about(&self.subject(), outcome, reason);
    }

    pub(super) fn decide_about(&self, subject: &str, outcome: &str, reason: &str) {
        decisions::record(
            &self.engine.store,
            &self.project.id,
            self.decision(subject, outcome, reason),
        );
    }

    fn decision(&self, subject: &str, outcome: &str, reason: &str) -> Decision {
        Decision {
            at: Timestamp::from_microsecond(self.event.at).unwrap_or_default(),
            event: self.event.name.clone(),
            subject: secrets::start_of(subject).to_owned(),
            outcome: outcome.to_owned(),
            reason: reason.to_owned(),
        }
    }

    pub(super) fn subject(&self) -> String {
        let name = |path: &Path| {
            path.strip_prefix(&self.project.root)
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let (Kind::BeforeTool(Call { tool, .. }) | Kind::AfterTool(Call { tool, .. }, _)) = &self.event.kind else {
            return format!("{} session {}", self.event.agent.name, self.event.session);
        };
        match tool {
            Tool::Shell { command } => secrets::start_of(command).to_owned(),
            Tool::Search { search, .. } => secrets::start_of(search).to_owned(),
            Tool::Read { path, range } => format!("read {} {}", name(path), range.words),
            Tool::Edit(edits) => {
                format!(
                    "edit {}",
                    edits.iter().map(|edit| name(&edit.path)).collect::<Vec<_>>().join(" ")
                )
            }
            Tool::Other => "another tool".to_owned(),
        }
    }

    /// The decision that a reply with these notes stands for. `None` for an event that only leads up to another.
    pub(super) fn explain(&self, notes: &[Note]) -> Option<Decision> {
        let mut sources: Vec<&str> = notes.iter().map(|note| note.source).collect();
        sources.dedup();
        let noted = format!("the model was told: {}", notes.first().map_or("", |note| &note.text));
        let (outcome, reason) = match (&self.verdict, &self.denial, &self.event.kind) {
            (_, _, Kind::StatusLine | Kind::Other) => return None,
            (_, _, Kind::AfterTool(..)) if self.arrival == Arrival::Replay => {
                ("left alone", "it reached the daemon too late for an answer".to_owned())
            }
            (_, Some(denial), _) => ("denied", denial.lines().next().unwrap_or_default().to_owned()),
            (Some(verdict), ..) if notes.is_empty() => (verdict.outcome, verdict.reason.clone()),
            (Some(verdict), ..) => (verdict.outcome, format!("{}; {noted}", verdict.reason)),
            (None, _, Kind::BeforeTool(_) | Kind::AfterTool(..)) if !notes.is_empty() => ("noted", noted),
            // These notes may quote the person's task.
            _ if !notes.is_empty() => ("noted", format!("the model was given notes: {}", sources.join(", "))),
            _ if self.arrival == Arrival::Replay => return None,
            (
                None,
                _,
                Kind::BeforeTool(Call {
                    tool: Tool::Edit(_), ..
                }),
            ) => ("left alone", "no rule or past fix had anything new to say".to_owned()),
            (None, _, Kind::AfterTool(..)) => ("left alone", "it holds nothing to shorten".to_owned()),
            (None, _, Kind::BeforeTool(_) | Kind::Batch(_) | Kind::TextWritten | Kind::BeforeCompaction) => {
                return None;
            }
            (None, ..) => ("left alone", "there was nothing to tell the model".to_owned()),
        };
        Some(self.decision(&self.subject(), outcome, &reason))
    }
}
