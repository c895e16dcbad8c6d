//! What the agents' unit tests share: captured payloads and logs, and a scratch project.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use wolf_protocol::{Envelope, Home, Verb};

use super::event::{Replacement, Reply};
use super::hook::{self, Decoded, Hook};
use super::log_reading::Listener;
use super::logged_calls::{CallReader, LoggedCall, LoggedStep};
use crate::handover::Said;
use crate::ledger::import::{Cursor, Found};
use crate::ledger::{Fact, Finding, Request};
use crate::project::{Project, files};

/// An enrolled project in a folder that goes when this does.
pub struct Scratch {
    pub project: Project,
    _folder: tempfile::TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join(".wolf")).unwrap();
        Self {
            project: Project::open(folder.path()).unwrap(),
            _folder: folder,
        }
    }

    pub fn home(&self) -> Home {
        Home::at(self.project.root.join("wolf-home"))
    }

    pub fn write(&self, name: &str, text: impl ToString) {
        files::replace(&self.project.root.join(name), &text.to_string()).unwrap();
    }

    /// It has none of this process's variables, and leads no decoder to the settings of whoever runs the tests.
    pub fn envelope(&self, argument: &str, payload: impl ToString) -> Envelope {
        let root = &self.project.root;
        let in_scratch = |name: &str| (name.to_owned(), root.join("config").display().to_string());
        Envelope {
            vars: ["CLAUDE_CONFIG_DIR", "COPILOT_HOME", "GEMINI_CLI_HOME"]
                .map(in_scratch)
                .into(),
            ..Envelope::new(Verb::ASK, argument, root, payload.to_string().into_bytes())
        }
    }

    pub fn hook(&self, argument: &str, payload: impl ToString) -> Hook {
        match hook::decode(&self.envelope(argument, payload), &self.project) {
            Decoded::Hook(hook) => *hook,
            _ => panic!("the payload gave no event"),
        }
    }
}

/// What the client would print.
pub fn printed(hook: &Hook, reply: Reply) -> String {
    String::from_utf8(hook.encode(reply).unwrap_or_default()).unwrap()
}

pub fn replacing(replacement: Replacement) -> Reply {
    Reply {
        replacement: Some(replacement),
        ..Reply::default()
    }
}

/// A captured payload. Some were captured along with their environment.
pub fn payload(name: &str) -> Value {
    let text = std::fs::read_to_string(fixture(&format!("payloads/{name}.json"))).unwrap();
    let captured: Value = serde_json::from_str(&text).unwrap();
    captured.get("stdin").unwrap_or(&captured).clone()
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../tests/fixtures")
        .join(name)
}

/// A log with one row to a line.
pub fn log_of(rows: &[Value]) -> tempfile::NamedTempFile {
    let file = tempfile::Builder::new().suffix(".jsonl").tempfile().unwrap();
    let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
    std::fs::write(&file, lines).unwrap();
    file
}

/// Everything in a log, none of whose lines may be damaged.
pub fn findings(read: fn(&Path, &mut Cursor, Found) -> Result<()>, log: &Path) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut cursor = Cursor::default();
    read(log, &mut cursor, &mut |finding| findings.push(finding)).unwrap();
    assert_eq!(cursor.skipped, 0);
    findings
}

pub fn requests(findings: &[Finding]) -> Vec<&Request> {
    let mut requests = Vec::new();
    for finding in findings {
        if let Fact::Request(request) = &finding.fact {
            requests.push(request);
        }
    }
    requests
}

pub fn logged_calls(mut reader: impl CallReader, rows: &[Value]) -> Vec<LoggedCall> {
    let mut calls = Vec::new();
    for step in rows.iter().flat_map(|row| reader.steps_in(row.to_string().as_bytes())) {
        if let LoggedStep::Call(call) = step {
            calls.push(*call);
        }
    }
    calls
}

/// What a reader of sessions tells, one line for each thing.
pub fn story(read: impl FnOnce(Listener) -> Result<()>) -> Vec<String> {
    let mut lines = Vec::new();
    let mut listener = |_: &str, said| {
        lines.push(match said {
            Said::Prompt(text) => format!("prompt: {text}"),
            Said::Answer(text) => format!("answer: {text}"),
            Said::Call(text) => format!("call: {text}"),
            Said::Edit(path) => format!("edit: {}", path.display()),
            Said::Result(text) => format!("result: {text}"),
            Said::Todos(change) => format!("todos: {change:?}"),
        });
        std::ops::ControlFlow::Continue(())
    };
    read(&mut listener).unwrap();
    lines
}
