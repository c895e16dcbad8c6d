//! Which files each session read and edited.

use rusqlite::{Connection, Result, params};

use crate::records::estimates::Account;
use crate::store::Store;

const MOST_SEEDS: u32 = 50;

#[derive(Clone, Copy)]
pub enum Touch {
    Read { tokens: i64, is_repeat: bool },
    Edit,
}

pub fn record(store: &Store, account: Account, path: String, touch: Touch, at: i64) {
    let (tokens, is_repeat) = match touch {
        Touch::Read { tokens, is_repeat } => (Some(tokens), is_repeat),
        Touch::Edit => (None, false),
    };
    store.writer.queue(move |db| {
        db.prepare_cached(
            "INSERT INTO touches VALUES (?1, ?2, ?3, ?4, ?5 NOTNULL, ifnull(?5, 0), ?6, iif(?6, ?5, 0), ?5 ISNULL, ?7)
             ON CONFLICT DO UPDATE SET reads = reads + excluded.reads, read_tokens = read_tokens + excluded.read_tokens,
                 repeats = repeats + ?6, repeat_tokens = repeat_tokens + excluded.repeat_tokens,
                 edits = edits + excluded.edits, last_at = max(last_at, ?7)",
        )?
        .execute(params![
            account.project,
            account.agent,
            account.session,
            path,
            tokens,
            is_repeat,
            at
        ])
        .map(drop)
    });
}

/// The files that a session touched last. Without a session, the project's latest one.
pub fn recent(db: &Connection, project: &str, session: Option<&str>) -> Result<Vec<String>> {
    db.prepare(
        "SELECT path FROM touches WHERE project = ?1
         AND session = ifnull(?2, (SELECT session FROM touches WHERE project = ?1 ORDER BY last_at DESC LIMIT 1))
         ORDER BY last_at DESC LIMIT ?3",
    )?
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
    db.prepare("SELECT path, sum(repeats), sum(repeat_tokens) FROM touches WHERE project = ? AND repeats GROUP BY path ORDER BY 3 DESC LIMIT ?")?
        .query_map((project, limit), |row| Ok(Reread { path: row.get(0)?, repeats: row.get(1)?, tokens: row.get(2)? }))?
        .collect()
}
