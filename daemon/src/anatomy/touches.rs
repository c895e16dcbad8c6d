//! Which files each session read and edited.

use rusqlite::{Connection, Result, named_params, params};

use crate::records::estimates::Account;
use crate::store::Store;

const MOST_SEEDS: u32 = 50;

#[derive(Clone, Copy)]
pub enum Touch {
    Read { tokens: i64, is_repeat: bool },
    Edit,
}

pub fn record(store: &Store, account: Account, path: String, touch: Touch, at: i64) {
    let (read_tokens, is_repeat) = match touch {
        Touch::Read { tokens, is_repeat } => (tokens, is_repeat),
        Touch::Edit => (0, false),
    };
    let is_edit = matches!(touch, Touch::Edit);
    store.writer.queue(move |db| {
        let mut upsert = db.prepare_cached(
            "INSERT INTO touches (project, agent, session, path, reads, read_tokens, repeats, repeat_tokens, edits, last_at)
             VALUES (:project, :agent, :session, :path, :reads, :read_tokens, :repeats, :repeat_tokens, :edits, :at)
             ON CONFLICT DO UPDATE SET
                 reads = reads + :reads,
                 read_tokens = read_tokens + :read_tokens,
                 repeats = repeats + :repeats,
                 repeat_tokens = repeat_tokens + :repeat_tokens,
                 edits = edits + :edits,
                 last_at = max(last_at, :at)",
        )?;
        upsert.execute(named_params! {
            ":project": account.project,
            ":agent": account.agent,
            ":session": account.session,
            ":path": path,
            ":reads": i64::from(!is_edit),
            ":read_tokens": read_tokens,
            ":repeats": i64::from(is_repeat),
            ":repeat_tokens": if is_repeat { read_tokens } else { 0 },
            ":edits": i64::from(is_edit),
            ":at": at,
        })?;
        Ok(())
    });
}

/// The files that a session touched last. Without a session, the project's latest one.
pub fn recent(db: &Connection, project: &str, session: Option<&str>) -> Result<Vec<String>> {
    let mut select = db.prepare(
        "SELECT path FROM touches
         WHERE project = ?1
           AND session = ifnull(?2, (SELECT session FROM touches WHERE project = ?1 ORDER BY last_at DESC LIMIT 1))
         ORDER BY last_at DESC LIMIT ?3",
    )?;
    select
        .query_map(params![project, session, MOST_SEEDS], |row| row.get(0))?
        .collect()
}

/// Its token figure is an estimate.
#[derive(serde::Serialize)]
pub struct Reread {
    pub path: String,
    pub repeats: i64,
    pub tokens: i64,
}

/// Files that were read again while a context still held them, the costliest first.
pub fn rereads(db: &Connection, project: &str, limit: u32) -> Result<Vec<Reread>> {
    let mut select = db.prepare(
        "SELECT path, sum(repeats) AS times, sum(repeat_tokens) AS tokens FROM touches
         WHERE project = ? AND repeats
         GROUP BY path
         ORDER BY tokens DESC LIMIT ?",
    )?;
    let rereads = select.query_map((project, limit), |row| {
        Ok(Reread {
            path: row.get("path")?,
            repeats: row.get("times")?,
            tokens: row.get("tokens")?,
        })
    })?;
    rereads.collect()
}
