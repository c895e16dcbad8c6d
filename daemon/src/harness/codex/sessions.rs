//! Codex's rollouts: which sessions a project has, what was said in each, and how a command ended.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::profile::NAME;
use super::rollout::{self, EventMessage, Row, SessionMeta};
use super::todos;
use crate::handover::{Said, Source};
use crate::harness::log_reading::{self, Listener};
use crate::harness::{disk, lenient, prompts};
use crate::memory::todos::TodoChange;
use crate::project::Project;
use crate::text::logfile;

const MOST_LOOKED_AT: usize = 2000;
/// A command's row holds up to 64 KiB of its output, more than once.
const TAIL_BYTES: u64 = 256 << 10;
/// How many of a call's latest mentions are tried for its exit code.
const MOST_MENTIONS: usize = 4;

pub fn list(home: &Path, project: &Project) -> Vec<Source> {
    let mut files: Vec<PathBuf> = rollout::files(home).collect();
    files.sort_by_cached_key(|file| Reverse(log_reading::modified_at(file)));
    files.truncate(MOST_LOOKED_AT);
    files.iter().filter_map(|file| session_in(file, project)).collect()
}

fn session_in(file: &Path, project: &Project) -> Option<Source> {
    let first_row = disk::if_present(logfile::rows(file), file)?.next()?;
    let meta = lenient::read::<Row<SessionMeta>>(&first_row).payload;
    let is_subagent = meta.source.is_some();
    if is_subagent || !log_reading::is_in(meta.cwd, project) {
        return None;
    }
    log_reading::session_in_file(NAME, meta.id.get()?, file)
}

pub fn read(file: &Path, listener: Listener) -> Result<()> {
    for value in logfile::rows(file)? {
        let row: Row<EventMessage> = lenient::read(&value);
        let things = if row.kind == "event_msg" {
            things_said(&row.payload)
        } else {
            Vec::from_iter(todos::list_in_row(&value).map(|list| Said::Todos(TodoChange::WholeList(list))))
        };
        for said in things {
            if listener(row.timestamp, said).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn things_said(event: &EventMessage) -> Vec<Said> {
    let item = &event.item;
    let typed = |text: &str| Vec::from_iter(prompts::own_words(text).map(Said::Prompt));
    match item.kind.get().unwrap_or(event.kind) {
        "UserMessage" => typed(&item.content.joined("\n")),
        "AgentMessage" => vec![Said::Answer(item.content.joined("\n"))],
        "user_message" => typed(event.message),
        "agent_message" => vec![Said::Answer(event.message.to_owned())],
        "CommandExecution" => vec![
            Said::Call(format!("Bash {}", item.command.last().unwrap_or(&""))),
            Said::Result(format!("Exit code {}\n{}", item.exit_code, item.aggregated_output)),
        ],
        "FileChange" => item.changes.keys().map(|path| Said::Edit(path.into())).collect(),
        _ => Vec::new(),
    }
}

/// The hook is not told how a command ended, but the rollout usually has it by then.
pub fn exit_code(rollout: &Path, call_id: &str) -> Option<i64> {
    if call_id.is_empty() || !rollout.is_file() {
        return None;
    }
    let tail = disk::if_present(tail_of(rollout), rollout)?;
    for mention in memchr::memmem::rfind_iter(&tail, call_id).take(MOST_MENTIONS) {
        let line_start = memchr::memrchr(b'\n', &tail[..mention]).map_or(0, |end| end + 1);
        let mut rows = serde_json::Deserializer::from_slice(&tail[line_start..]).into_iter::<Value>();
        // The tail may begin inside a row, and the last row may still be being written.
        let Some(Ok(row)) = rows.next() else { continue };
        let item = lenient::read::<Row<EventMessage>>(&row).payload.item;
        if item.id == call_id && item.exit_code.is_i64() {
            return item.exit_code.as_i64();
        }
    }
    None
}

fn tail_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES)))?;
    let mut tail = Vec::with_capacity(TAIL_BYTES as usize);
    file.take(2 * TAIL_BYTES).read_to_end(&mut tail)?;
    Ok(tail)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::{log_of, story};

    fn item(item: Value) -> Value {
        json!({ "type": "event_msg", "payload": { "type": "item_completed", "item": item } })
    }

    fn command(id: &str, exit_code: Value) -> Value {
        item(json!({
            "type": "CommandExecution", "id": id, "command": ["bash", "-lc", "make"],
            "exit_code": exit_code, "aggregated_output": "boom",
        }))
    }

    #[test]
    fn a_story_is_told_from_items_and_from_the_messages_of_older_versions() {
        let log = log_of(&[
            json!({ "type": "event_msg", "payload": { "type": "user_message", "message": "Build it", "item": null } }),
            command("call", json!(2)),
            item(json!({ "type": "FileChange", "changes": { "a.rs": {} } })),
            item(json!({ "type": "AgentMessage", "content": [{ "text": "Done" }] })),
        ]);
        let expected = [
            "prompt: Build it",
            "call: Bash make",
            "result: Exit code 2\nboom",
            "edit: a.rs",
            "answer: Done",
        ];
        assert_eq!(story(|listener| read(log.path(), listener)), expected);
    }

    #[test]
    fn an_exit_code_is_known_only_once_that_very_call_has_ended() {
        let log = log_of(&[
            command("one", json!(3)),
            command("one-more", json!(0)),
            command("two", json!(null)),
        ]);
        assert_eq!(exit_code(log.path(), "one"), Some(3));
        assert_eq!(exit_code(log.path(), "two"), None);
        assert_eq!(exit_code(log.path(), ""), None);
    }
}
