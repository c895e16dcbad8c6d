//! Whose call it is. A subagent's payloads are just like its parent's, but each logs a call before it runs it.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde_json::Value;

use super::chats::Row;
use crate::harness::{disk, lenient, log_reading};
use crate::text::logfile::Lines;

/// A call that is under way is in one of the last rows.
const LAST_BYTES: u64 = 256 << 10;
const MOST_LOOKED_AT: usize = 12;

struct OpenCall {
    tool: String,
    input: Value,
}

/// The log of the subagent that made this call. `None` for the main conversation.
pub fn log_of_caller(main_log: &Path, session: &str, tool: &str, input: &Value) -> Option<PathBuf> {
    let mut logs = disk::children(&main_log.parent()?.join(Path::new(session).file_name()?));
    if logs.is_empty() {
        return None;
    }
    let parents_calls = open_calls(main_log);
    let may_be_the_parents = parents_calls.iter().any(|call| call.tool == tool);
    if may_be_the_parents && parents_calls.len() == 1 {
        return None;
    }
    logs.sort_by_cached_key(|log| Reverse(log_reading::modified_at(log)));
    logs.truncate(MOST_LOOKED_AT);
    // A tool may have put its arguments into another form by now.
    let mut with_the_same_tool = None;
    for log in logs {
        for call in open_calls(&log).iter().filter(|call| call.tool == tool) {
            if call.input == *input {
                return Some(log);
            }
            with_the_same_tool.get_or_insert_with(|| log.clone());
        }
    }
    if may_be_the_parents { None } else { with_the_same_tool }
}

fn open_calls(log: &Path) -> Vec<OpenCall> {
    let row = disk::if_present(last_row_with_calls(log), log).unwrap_or_default();
    let mut open = Vec::new();
    for call in lenient::read::<Row>(&row).tool_calls {
        if !matches!(call.status, "success" | "error" | "cancelled") {
            open.push(OpenCall {
                tool: call.name.to_owned(),
                input: call.args,
            });
        }
    }
    open
}

fn last_row_with_calls(log: &Path) -> io::Result<Value> {
    let mut lines = Lines::open(log, log.metadata()?.len().saturating_sub(LAST_BYTES))?;
    let marker = memmem::Finder::new(r#""toolCalls":"#);
    let mut last = Vec::new();
    while let Some(line) = lines.next_line()? {
        if line.starts_with(br#"{"id""#) && marker.find(line).is_some() {
            line.clone_into(&mut last);
        }
    }
    // There may be none, and the first line may be the end of a row.
    Ok(serde_json::from_slice(&last).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::Scratch;

    #[test]
    fn a_call_is_that_of_the_conversation_in_which_it_is_open() {
        let scratch = Scratch::new();
        let log = |name: &str, calls: &[(&str, &str, &str)]| {
            let call = |&(tool, file, status): &(&str, &str, &str)| json!({ "name": tool, "args": { "file_path": file }, "status": status });
            let calls = Vec::from_iter(calls.iter().map(call));
            scratch.write(name, format!("{}\n", json!({ "id": "m", "toolCalls": calls })));
        };
        let caller = |file: &str| {
            let main_log = scratch.project.root.join("chats/main.jsonl");
            let found = log_of_caller(&main_log, "s", "read_file", &json!({ "file_path": file }))?;
            Some(found.file_stem()?.to_string_lossy().into_owned())
        };
        let delegation = ("invoke_agent", "", "scheduled");
        log("chats/main.jsonl", &[delegation, ("read_file", "own", "scheduled")]);
        log("chats/s/one.jsonl", &[("read_file", "a", "scheduled")]);
        log("chats/s/two.jsonl", &[("read_file", "b", "scheduled")]);
        log("chats/s/ended.jsonl", &[("read_file", "own", "success")]);
        let callers = ["a", "b", "own"].map(caller);
        assert_eq!(callers, [Some("one".to_owned()), Some("two".to_owned()), None]);

        // A subagent that was cut short leaves its call open.
        log("chats/main.jsonl", &[("read_file", "a", "scheduled")]);
        assert_eq!(caller("a"), None);
    }
}
