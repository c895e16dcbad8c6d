//! The experiment that leaves half of the sessions unshortened: which half a session is in, and what it has done.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result};
use sha2::{Digest, Sha256};

use crate::records::estimates::Account;
use crate::store::Store;

/// What is counted in both halves alike.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub prompts: i64,
    pub refetches: i64,
    pub failed_edits: i64,
}

pub struct Participant {
    pub agent: String,
    pub session: String,
    pub is_shortened: bool,
    pub counts: Counts,
}

/// Agents draw their session ids at random, so this is a coin that every worktree and subagent sees fall the same way.
pub fn is_shortened(session: &str) -> bool {
    Sha256::digest(session)[0].is_multiple_of(2)
}

pub fn takes_part(db: &Connection, agent: &str, session: &str) -> Result<bool> {
    let mut select = db.prepare_cached("SELECT 1 FROM experiment_sessions WHERE session = ? AND agent = ?")?;
    Ok(select.query_row((session, agent), |_| Ok(())).optional()?.is_some())
}

pub fn join(store: &Store, account: Account, at: i64) {
    store.writer.queue(move |db| {
        let sql = "INSERT OR IGNORE INTO experiment_sessions (agent, session, project, began_at, is_shortened)
                   VALUES (?, ?, ?, ?, ?)";
        let half = is_shortened(&account.session);
        db.execute(sql, (account.agent, &account.session, &account.project, at, half))?;
        Ok(())
    });
}

pub fn leave(store: &Store, account: Account) {
    store.writer.queue(move |db| {
        let sql = "DELETE FROM experiment_sessions WHERE session = ? AND agent = ?";
        db.execute(sql, (&account.session, account.agent))?;
        Ok(())
    });
}

pub fn count(store: &Store, account: Account, counts: Counts) {
    store.writer.queue(move |db| {
        let mut update = db.prepare_cached(
            "UPDATE experiment_sessions
             SET prompts = prompts + ?3, refetches = refetches + ?4, failed_edits = failed_edits + ?5
             WHERE session = ?1 AND agent = ?2",
        )?;
        update.execute((
            &account.session,
            account.agent,
            counts.prompts,
            counts.refetches,
            counts.failed_edits,
        ))?;
        Ok(())
    });
}

/// Those that began between the two times. Of every project, if none is given.
pub fn participants(
    db: &Connection,
    project: Option<&str>,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
) -> Result<Vec<Participant>> {
    let mut select = db.prepare(
        "SELECT * FROM experiment_sessions WHERE project = ifnull(?, project) AND began_at >= ? AND began_at < ?",
    )?;
    let since = since.map_or(0, Timestamp::as_microsecond);
    let until = until.map_or(i64::MAX, Timestamp::as_microsecond);
    let rows = select.query_map((project, since, until), |row| {
        let counts = Counts {
            prompts: row.get("prompts")?,
            refetches: row.get("refetches")?,
            failed_edits: row.get("failed_edits")?,
        };
        Ok(Participant {
            agent: row.get("agent")?,
            session: row.get("session")?,
            is_shortened: row.get("is_shortened")?,
            counts,
        })
    })?;
    rows.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn about_half_of_the_sessions_are_shortened_even_if_their_ids_count_up() {
        let shortened = (0..1000).filter(|number| is_shortened(&format!("session-{number}")));
        assert!((450..550).contains(&shortened.count()));
    }
}
