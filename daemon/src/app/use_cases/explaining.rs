//! Putting into words what was done with an event, for `wolfctl explain`.

use std::path::Path;

use super::response::{Reason, Response};
use super::scope::Scope;
use crate::app::state::effect::Effect;
use crate::app::state::note::Note;
use crate::harness::event::{Call, Kind, Tool};
use crate::records::decisions::Decision;
use crate::text::secrets;

/// Records something that holds whether or not the reply arrives.
pub fn aside(scope: &Scope, subject: &str, outcome: &'static str, because: &str) -> Effect {
    Effect::Explain(decision_about(scope, subject, reason(outcome, because)))
}

/// The decision that a reply with these notes stands for. `None` for an event that only leads up to another.
pub fn decision(scope: &Scope, response: &Response, notes: &[Note]) -> Option<Decision> {
    let reason = reason_for(scope, response, notes)?;
    Some(decision_about(scope, &subject(scope), reason))
}

/// The command, file or search that the event is about.
pub fn subject(scope: &Scope) -> String {
    let event = scope.event;
    let (Kind::BeforeTool(call) | Kind::AfterTool(call, _)) = &event.kind else {
        return format!("{} session {}", event.agent.name, event.session);
    };
    let name = |path: &Path| {
        path.strip_prefix(&scope.project.root)
            .unwrap_or(path)
            .display()
            .to_string()
    };
    match &call.tool {
        Tool::Shell { command } | Tool::PowerShell { command } => secrets::start_of(command).to_owned(),
        Tool::Search { search, .. } => secrets::start_of(search).to_owned(),
        Tool::Read { path, range } => format!("read {} {}", name(path), range.words),
        Tool::Edit(edits) => {
            let names: Vec<String> = edits.iter().map(|edit| name(&edit.path)).collect();
            format!("edit {}", names.join(" "))
        }
        Tool::Other => "another tool".to_owned(),
    }
}

fn reason(outcome: &'static str, because: &str) -> Reason {
    Reason {
        outcome,
        because: because.to_owned(),
    }
}

fn decision_about(scope: &Scope, subject: &str, reason: Reason) -> Decision {
    Decision {
        at: scope.time(),
        event: scope.event.name.clone(),
        subject: secrets::start_of(subject).to_owned(),
        outcome: reason.outcome.to_owned(),
        reason: reason.because,
    }
}

fn reason_for(scope: &Scope, response: &Response, notes: &[Note]) -> Option<Reason> {
    let kind = &scope.event.kind;
    if matches!(kind, Kind::StatusLine(_) | Kind::Other) {
        return None;
    }
    if scope.arrival.is_from_spill() && matches!(kind, Kind::AfterTool(..)) && !scope.is_off {
        return Some(reason("left alone", "it reached the daemon too late for an answer"));
    }
    if let Some(denial) = &response.denial {
        return Some(reason("denied", denial.lines().next().unwrap_or_default()));
    }

    let told = notes.first().map(|note| format!("the model was told: {}", note.text));
    let is_about_a_tool = matches!(kind, Kind::BeforeTool(_) | Kind::AfterTool(..));
    match (&response.reason, told) {
        (Some(given), None) => Some(reason(given.outcome, &given.because)),
        (Some(given), Some(told)) => Some(reason(given.outcome, &format!("{}; {told}", given.because))),
        (None, Some(told)) if is_about_a_tool => Some(reason("noted", &told)),
        // These notes may quote the person's task, so only their kinds are named.
        (None, Some(_)) => {
            let mut sources: Vec<&str> = notes.iter().map(|note| note.source).collect();
            sources.dedup();
            Some(reason(
                "noted",
                &format!("the model was given notes: {}", sources.join(", ")),
            ))
        }
        (None, None) if scope.arrival.is_from_spill() => None,
        (None, None) => reason_for_silence(kind).map(|because| reason("left alone", because)),
    }
}

fn reason_for_silence(kind: &Kind) -> Option<&'static str> {
    match kind {
        Kind::BeforeTool(Call {
            tool: Tool::Edit(_), ..
        }) => Some("no rule or past fix had anything new to say"),
        Kind::AfterTool(..) => Some("it holds nothing to shorten"),
        Kind::BeforeTool(_) | Kind::Batch(_) | Kind::TextWritten | Kind::BeforeCompaction => None,
        _ => Some("there was nothing to tell the model"),
    }
}
