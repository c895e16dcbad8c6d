//! OpenCode's database: which sessions a project has, and what was said in each. It also holds credentials,
//! so only sessions, messages and their parts are read.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::profile::NAME;
use super::tools::TODO_TOOL;
use crate::error::OrWarn;
use crate::handover::{Said, Source};
use crate::harness::lenient::{self, Maybe};
use crate::harness::log_reading::{self, CallArguments, Listener};
use crate::harness::{patch, prompts, todo_lists};
use crate::project::Project;
use crate::store::open_read_only;

const LATEST_SESSIONS: &str = "
    SELECT id, directory,
        ifnull((SELECT max(time_updated) FROM message WHERE session_id = session.id), time_updated) AS updated_at
    FROM session WHERE parent_id IS NULL ORDER BY time_updated DESC LIMIT 2000";
const PARTS_OF_SESSION: &str = "
    SELECT part.time_created AS created_at, message.data ->> 'role' AS role, part.data AS data
    FROM message JOIN part ON message_id = message.id
    WHERE message.session_id = ? AND message.data ->> 'mode' IS NOT 'compaction'
    ORDER BY message.time_created, message.id, part.id";

/// The `data` of a row of `part`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Part<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    text: &'a str,
    /// A plugin or the program added it.
    synthetic: bool,
    tool: &'a str,
    state: ToolState<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolState<'a> {
    /// Its shape depends on the tool.
    input: Value,
    #[serde(borrow)]
    output: Maybe<&'a str>,
    error: &'a str,
}

pub fn list(database: &Path, project: &Project) -> Result<Vec<Source>> {
    let db = open_read_only(database)?;
    let mut select = db.prepare(LATEST_SESSIONS)?;
    let mut rows = select.query([])?;
    let mut sessions = Vec::new();
    while let Some(row) = rows.next()? {
        let directory: String = row.get("directory")?;
        if log_reading::is_in(&directory, project) {
            sessions.push(Source {
                agent: NAME.to_owned(),
                id: row.get("id")?,
                updated_at: Timestamp::from_millisecond(row.get("updated_at")?)?,
                file: Some(database.to_owned()),
            });
        }
    }
    Ok(sessions)
}

pub fn read(database: &Path, session: &str, listener: Listener) -> Result<()> {
    let db = open_read_only(database)?;
    let mut select = db.prepare(PARTS_OF_SESSION)?;
    let mut rows = select.query([session])?;
    while let Some(row) = rows.next()? {
        let at = Timestamp::from_millisecond(row.get("created_at")?)?.to_string();
        let role: String = row.get("role")?;
        let data: String = row.get("data")?;
        let Some(part) = serde_json::from_str::<Value>(&data).or_warn("a part of an OpenCode message is damaged")
        else {
            continue;
        };
        for said in lenient::read::<Part>(&part).things_said(&role) {
            if listener(&at, said).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

impl Part<'_> {
    fn things_said(&self, role: &str) -> Vec<Said> {
        match self.kind {
            "text" if self.synthetic => Vec::new(),
            "text" if role == "user" => Vec::from_iter(prompts::own_words(self.text).map(Said::Prompt)),
            "text" => vec![Said::Answer(self.text.to_owned())],
            "tool" => self.things_done(),
            _ => Vec::new(),
        }
    }

    fn things_done(&self) -> Vec<Said> {
        let ToolState {
            input: given,
            output,
            error,
        } = &self.state;
        let input: CallArguments = lenient::read(given);
        match self.tool {
            TODO_TOOL if output.is_some() => Vec::from_iter(todo_lists::whole_list(given).map(Said::Todos)),
            "edit" | "write" => vec![Said::Edit(input.path())],
            "apply_patch" => {
                let edits = patch::edits(input.patch, Path::new(""));
                edits.into_iter().map(|edit| Said::Edit(edit.path)).collect()
            }
            tool => vec![
                Said::Call(input.describe(tool)),
                Said::Result(output.get().unwrap_or(error).to_owned()),
            ],
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::story;

    #[test]
    fn a_story_leaves_out_our_notes_and_the_summary_and_survives_a_damaged_part() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let db = rusqlite::Connection::open(&file).unwrap();
        db.execute_batch(
            r#"CREATE TABLE message (id, session_id, time_created, data);
               CREATE TABLE part (id INTEGER PRIMARY KEY, message_id, time_created, data);
               INSERT INTO message VALUES (1, 's', 1, '{"role":"user"}'), (2, 's', 2, '{"role":"assistant"}'),
                   (3, 's', 3, '{"role":"assistant","mode":"compaction"}');"#,
        )
        .unwrap();
        let failed = json!({ "input": { "filePath": "a.rs" }, "error": "No such file" });
        let parts = [
            (1, json!({ "type": "text", "text": "Go" }).to_string()),
            (
                1,
                json!({ "type": "text", "text": "wolfd: a note", "synthetic": true }).to_string(),
            ),
            (2, "{".to_owned()),
            (
                2,
                json!({ "type": "tool", "tool": "read", "state": failed }).to_string(),
            ),
            (3, json!({ "type": "text", "text": "Summary" }).to_string()),
        ];
        for part in parts {
            db.execute("INSERT INTO part VALUES (NULL, ?, 0, ?)", part).unwrap();
        }
        assert_eq!(
            story(|listener| read(file.path(), "s", listener)),
            ["prompt: Go", "call: read a.rs", "result: No such file"]
        );
    }
}
