//! Usage in OpenCode's database. Only the `session` and `message` tables are read.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde_json::Value;

use crate::ledger::import::{Cursor, Found};
use crate::ledger::{Fact, Finding, Kind, Request, Thread, Tokens, key};
use crate::store::open_read_only;
use crate::text::json::string;

/// A row's time is taken before its commit, so rows can appear a little out of order.
const OVERLAP_MILLIS: u64 = 60_000;

/// The cursor's offset is the latest change seen, in milliseconds.
pub fn read(path: &Path, cursor: &mut Cursor, found: Found) -> Result<()> {
    let db = open_read_only(path)?;
    // A fork copies messages under new ids, and those are older than their session.
    let mut select = db.prepare(
        "WITH RECURSIVE family (id, root) AS (
            SELECT id, id FROM session WHERE parent_id ISNULL OR parent_id NOT IN (SELECT id FROM session)
            UNION SELECT session.id, root FROM session JOIN family ON parent_id = family.id)
         SELECT message.id, root, iif(root = session.id, '', session.id), directory, version, message.time_created, message.time_updated, data
         FROM message JOIN session ON session.id = session_id JOIN family ON family.id = session.id
         WHERE message.time_updated >= ? AND message.time_created >= session.time_created",
    )?;
    let mut rows = select.query([cursor.offset.saturating_sub(OVERLAP_MILLIS) as i64])?;
    let (mut latest, now) = (cursor.offset, wolf_protocol::envelope::now_micros() / 1000);
    while let Some(row) = rows.next()? {
        let (id, session, subagent, cwd, version, created, updated, data): (String, _, _, _, _, i64, i64, String) =
            row.try_into()?;
        latest = latest.max(updated.clamp(0, now) as u64);
        let data: Value = serde_json::from_str(&data).unwrap_or_default();
        if data["role"] != "assistant" {
            continue;
        }
        let count = |pointer: &str| data["tokens"].pointer(pointer).and_then(Value::as_i64).unwrap_or(0);
        let tokens = Tokens {
            input: count("/input"),
            cache_read: count("/cache/read"),
            write_5m: count("/cache/write"),
            write_1h: 0,
            output: count("/output").saturating_add(count("/reasoning")),
        };
        let thread = Arc::new(Thread {
            agent: "opencode".to_owned(),
            session,
            subagent,
            cwd,
        });
        let at = created.saturating_mul(1000);
        let mut tell = |fact| {
            found(Finding {
                key: key(&["opencode", &id]),
                thread: thread.clone(),
                is_copy: false,
                at,
                fact,
            })
        };
        let kind = if data["mode"] == "compaction" {
            Kind::Compaction
        } else {
            Kind::Turn
        };
        (kind == Kind::Compaction).then(|| tell(Fact::Compacted));
        tell(Fact::Request(Request {
            kind,
            model: string(&data["modelID"]).to_owned(),
            version,
            tokens,
            ..Request::default()
        }));
    }
    cursor.offset = latest;
    Ok(())
}
