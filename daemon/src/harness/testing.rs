//! What the agents' unit tests share: captured payloads and logs, and a scratch project.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::log_reading::Listener;
use crate::handover::Said;
use crate::ledger::import::{Cursor, Found};
use crate::ledger::{Fact, Finding, Request};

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
        })
    };
    read(&mut listener).unwrap();
    lines
}
