//! Usage in OpenCode's database. Only the `session` and `message` tables are read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use wolf_protocol::envelope::now_micros;

use super::profile::NAME;
use crate::error::OrWarn;
use crate::harness::log_reading::{self, Variables};
use crate::harness::{disk, lenient};
use crate::ledger::import::{Cursor, Found, Log};
use crate::ledger::{Fact, Finding, Kind, Request, Thread, Tokens, key};
use crate::project::watched::Stamp;
use crate::store::open_read_only;

const USUAL_DATABASE: &str = "opencode.db";
/// A row's time is taken before its commit, so rows can appear a little out of order.
const OVERLAP_MILLIS: u64 = 60_000;
/// A fork copies messages under new ids, and those are older than their session.
const CHANGED_MESSAGES: &str = "
    WITH RECURSIVE family (id, root) AS (
        SELECT id, id FROM session WHERE parent_id ISNULL OR parent_id NOT IN (SELECT id FROM session)
        UNION SELECT session.id, root FROM session JOIN family ON parent_id = family.id)
    SELECT message.id, root, iif(root = session.id, '', session.id), directory, version,
        message.time_created, message.time_updated, data
    FROM message JOIN session ON session.id = session_id JOIN family ON family.id = session.id
    WHERE message.time_updated >= ? AND message.time_created >= session.time_created";

/// A row of [`CHANGED_MESSAGES`].
struct MessageRow {
    id: String,
    thread: Thread,
    version: String,
    created_millis: i64,
    updated_millis: i64,
    /// A [`Message`], as JSON.
    data: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    role: &'a str,
    mode: &'a str,
    #[serde(rename = "modelID")]
    model: &'a str,
    tokens: Counts,
    /// In US dollars, by the prices that OpenCode has for the provider.
    cost: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    input: i64,
    output: i64,
    reasoning: i64,
    cache: CacheCounts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CacheCounts {
    read: i64,
    write: i64,
}

pub fn place(variables: Variables) -> PathBuf {
    let folder = log_reading::chosen_folder(variables("XDG_DATA_HOME"), ".local/share").join("opencode");
    folder.join(variables("OPENCODE_DB").as_deref().unwrap_or(USUAL_DATABASE))
}

/// A release channel other than the usual one has a database of its own, as `opencode-beta.db`.
pub fn with_other_channels(database: PathBuf) -> Vec<PathBuf> {
    let mut databases = match database.parent() {
        Some(folder) if database.ends_with(USUAL_DATABASE) => disk::children(folder),
        _ => Vec::new(),
    };
    databases.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("opencode-") && name.ends_with(".db")
    });
    databases.push(database);
    databases
}

pub fn logs(database: &Path) -> Vec<Log> {
    // Until a checkpoint, a commit changes only the write-ahead log.
    let wal = PathBuf::from(format!("{}-wal", database.display()));
    let stamps = [Stamp::of(database), Stamp::of(&wal).filter(|wal| wal.size > 0)];
    let Some(stamp) = stamps.into_iter().flatten().max_by_key(|stamp| stamp.changed_nanos) else {
        return Vec::new();
    };
    let path = database.to_owned();
    vec![Log { path, stamp, read }]
}

/// The cursor's offset is the latest change seen, in milliseconds.
fn read(path: &Path, cursor: &mut Cursor, found: Found) -> Result<()> {
    let db = open_read_only(path)?;
    let mut select = db.prepare(CHANGED_MESSAGES)?;
    let since = cursor.offset.saturating_sub(OVERLAP_MILLIS) as i64;
    let now = now_micros() / 1000;
    let mut latest = cursor.offset;
    for row in select.query_map([since], MessageRow::from_row)? {
        let row = row?;
        latest = latest.max(row.updated_millis.clamp(0, now) as u64);
        row.report(found);
    }
    cursor.offset = latest;
    Ok(())
}

impl MessageRow {
    fn from_row(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            thread: Thread {
                agent: NAME.to_owned(),
                session: row.get(1)?,
                subagent: row.get(2)?,
                cwd: row.get(3)?,
            },
            version: row.get(4)?,
            created_millis: row.get(5)?,
            updated_millis: row.get(6)?,
            data: row.get(7)?,
        })
    }

    fn report(self, found: Found) {
        let Some(data) = serde_json::from_str::<Value>(&self.data).or_warn("an OpenCode message is damaged") else {
            return;
        };
        let message: Message = lenient::read(&data);
        if message.role != "assistant" {
            return;
        }
        let thread = Arc::new(self.thread);
        let finding = |fact| Finding {
            key: key(&[NAME, &self.id]),
            thread: thread.clone(),
            is_copy: false,
            at: self.created_millis.saturating_mul(1000),
            fact,
        };
        let is_compaction = message.mode == "compaction";
        if is_compaction {
            found(finding(Fact::Compacted));
        }
        found(finding(Fact::Request(Request {
            kind: if is_compaction { Kind::Compaction } else { Kind::Turn },
            model: message.model.to_owned(),
            version: self.version,
            tokens: message.tokens.for_ledger(),
            agent_cost: Some(message.cost),
            ..Request::default()
        })));
    }
}

impl Counts {
    fn for_ledger(&self) -> Tokens {
        Tokens {
            input: self.input,
            cache_read: self.cache.read,
            write_5m: self.cache.write,
            write_1h: 0,
            output: self.output.saturating_add(self.reasoning),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::testing::{findings, requests};

    #[test]
    fn a_child_counts_under_its_root_and_a_forks_copies_do_not_count() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let rows = r#"
            CREATE TABLE session (id, parent_id, directory, version, time_created);
            CREATE TABLE message (id, session_id, time_created, time_updated, data);
            INSERT INTO session VALUES ('root', NULL, '/app', '1', 10), ('child', 'root', '/app', '1', 10);
            INSERT INTO message VALUES
                ('copy', 'root', 5, 5, '{"role":"assistant","tokens":{"input":9}}'),
                ('prompt', 'root', 11, 11, '{"role":"user"}'),
                ('reply', 'child', 12, 12, '{"role":"assistant","tokens":{"output":3,"reasoning":4,"cache":null}}');"#;
        rusqlite::Connection::open(&file).unwrap().execute_batch(rows).unwrap();
        let all = findings(read, file.path());
        assert_eq!(all.len(), 1);
        assert_eq!((&*all[0].thread.session, &*all[0].thread.subagent), ("root", "child"));
        assert_eq!(requests(&all)[0].tokens.output, 7);
    }
}
