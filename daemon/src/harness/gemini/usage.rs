//! Usage in Gemini CLI's logs. They lack its requests for a summary, and for choosing a model.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use memchr::memmem;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::chats;
use super::profile::NAME;
use crate::harness::lenient::{self, Maybe};
use crate::harness::{disk, log_reading};
use crate::ledger::import::{Cursor, Found, Log};
use crate::ledger::{Fact, Finding, Request, Thread, Tokens, key};
use crate::text::logfile;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    id: &'a str,
    timestamp: &'a str,
    model: &'a str,
    tokens: Maybe<Counts>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    /// With `cached`.
    input: i64,
    cached: i64,
    /// What the model's own tools put into its prompt.
    tool: i64,
    /// Without `thoughts`.
    output: i64,
    thoughts: i64,
}

/// A log's first row. Early versions wrote only this, as one document with all the messages.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Conversation<'a> {
    session_id: &'a str,
    messages: Vec<Message<'a>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Noted {
    session: String,
}

pub fn logs(place: &Path) -> Vec<Log> {
    let projects = disk::children(place);
    let files = projects
        .iter()
        .flat_map(|project| logfile::files_under(&project.join(chats::FOLDER)))
        .filter(|file| has_extension(file, "jsonl") || has_extension(file, "json"));
    log_reading::usage_logs(files, read)
}

fn has_extension(file: &Path, wanted: &str) -> bool {
    file.extension().is_some_and(|extension| extension == wanted)
}

fn read(path: &Path, cursor: &mut Cursor, found: Found) -> Result<()> {
    if has_extension(path, "json") {
        return read_document(path, found);
    }
    let has_counts = memmem::Finder::new(r#""tokens""#);
    let mut known_thread = None;
    cursor.read_lines(path, |noted: &mut Noted, line, _offset| {
        let follows_a_summary = chats::follows_a_summary(line);
        if !noted.session.is_empty() && !follows_a_summary && has_counts.find(line).is_none() {
            return Some(());
        }
        let row: Value = serde_json::from_slice(line).ok()?;
        if noted.session.is_empty() {
            lenient::read::<Conversation>(&row)
                .session_id
                .clone_into(&mut noted.session);
        }
        let message: Message = lenient::read(&row);
        let fact = match message.request() {
            Some(request) => request,
            None if follows_a_summary => Fact::Compacted,
            None => return Some(()),
        };
        let thread = known_thread.get_or_insert_with(|| thread_of(path, &noted.session));
        found(message.finding(thread, fact)?);
        Some(())
    })
}

fn read_document(path: &Path, found: Found) -> Result<()> {
    let document = disk::settings(path)?.unwrap_or_default();
    let conversation: Conversation = lenient::read(&document);
    let thread = thread_of(path, conversation.session_id);
    for message in conversation.messages {
        if let Some(finding) = message.request().and_then(|fact| message.finding(&thread, fact)) {
            found(finding);
        }
    }
    Ok(())
}

/// A subagent's log is in a folder that is named after its parent's session.
fn thread_of(log: &Path, own_id: &str) -> Arc<Thread> {
    let folder = log.parent().unwrap_or(log);
    let (session, subagent) = if folder.ends_with(chats::FOLDER) {
        (own_id.into(), "")
    } else {
        (folder.file_name().unwrap_or_default().to_string_lossy(), own_id)
    };
    let chats_folder = folder.ancestors().find(|above| above.ends_with(chats::FOLDER));
    let project_folder = chats_folder.and_then(Path::parent);
    Arc::new(Thread {
        agent: NAME.to_owned(),
        session: session.into_owned(),
        subagent: subagent.to_owned(),
        cwd: project_folder.and_then(chats::started_in).unwrap_or_default(),
    })
}

impl Message<'_> {
    fn request(&self) -> Option<Fact> {
        let counts = self.tokens.as_ref()?;
        let input = counts.input.saturating_add(counts.tool);
        let output = counts.output.saturating_add(counts.thoughts);
        Some(Fact::Request(Request {
            model: self.model.to_owned(),
            tokens: Tokens::from_inclusive(input, counts.cached, 0, output),
            ..Request::default()
        }))
    }

    fn finding(&self, thread: &Arc<Thread>, fact: Fact) -> Option<Finding> {
        Some(Finding {
            key: key(&[NAME, self.id]),
            thread: thread.clone(),
            // An upgrade copies the logs from a folder that names no project to one that does.
            is_copy: thread.cwd.is_empty(),
            at: self.timestamp.parse::<Timestamp>().ok()?.as_microsecond(),
            fact,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::{Scratch, findings, requests};

    #[test]
    fn counts_are_disjoint_and_a_message_has_one_key_in_every_form_of_log() {
        let scratch = Scratch::new();
        let tokens = json!({ "input": 1000, "cached": 400, "tool": 7, "output": 40, "thoughts": 10 });
        let message =
            |id: &str| json!({ "id": id, "timestamp": "2026-01-01T00:00:00Z", "model": "m", "tokens": tokens });
        let old = json!({ "sessionId": "s", "messages": [{ "id": "typed" }, message("a")] });
        scratch.write("tmp/0123/chats/session-1.json", format!("{old:#}"));
        scratch.write("tmp/app/.project_root", "/app\r\n");
        let log = |id: &str, message: Value| format!("{}\r\n{message}\r\n", json!({ "sessionId": id }));
        scratch.write("tmp/app/chats/session-1.jsonl", log("s", message("a")));
        scratch.write("tmp/app/chats/s/helper.jsonl", log("helper", message("b")));

        let mut logs = logs(&scratch.project.root.join("tmp"));
        logs.sort_by_key(|log| log.path.clone());
        let all: Vec<Finding> = logs.iter().flat_map(|log| findings(read, &log.path)).collect();
        let threads = all
            .iter()
            .map(|one| (&*one.thread.session, &*one.thread.subagent, &*one.thread.cwd));
        assert_eq!(
            Vec::from_iter(threads),
            [("s", "", ""), ("s", "helper", "/app"), ("s", "", "/app")]
        );
        assert!(all[0].key == all[2].key && all[0].is_copy && !all[2].is_copy);
        let counted = requests(&all)[0].tokens;
        assert_eq!((counted.input, counted.cache_read, counted.output), (607, 400, 50));
    }
}
