//! Storing findings once each, and keeping the sums that follow from them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::cursor::{Cursor, Log};
use super::finding::{Fact, Finding, QUARTER_MICROS, Request, Thread};
use super::tokens::LARGEST_COUNT;
use super::{agent_costs, attribution, limits, long_results, prices, rebuilds};
use crate::error::OrWarn;
use crate::project::watched::Stamp;
use crate::text;

const ROWS_PER_COMMIT: usize = 50_000;
const LONGEST_NAME: usize = 128;

pub struct Writer {
    db: Connection,
    /// The ids of those that are marked as dirty.
    threads: HashMap<Arc<Thread>, i64>,
    writes: usize,
}

impl Writer {
    pub fn new(db: Connection) -> Self {
        Self {
            db,
            threads: HashMap::new(),
            writes: 0,
        }
    }

    /// By path. A log that was not read to its end has a stamp that no file has.
    pub fn stamps(&self) -> Result<HashMap<String, Stamp>> {
        let mut select = self
            .db
            .prepare("SELECT path, iif(problem ISNULL, size, -1), changed FROM logs")?;
        let mut rows = select.query([])?;
        let mut stamps = HashMap::new();
        while let Some(row) = rows.next()? {
            let (path, size, changed_nanos) = row.try_into()?;
            stamps.insert(path, Stamp { size, changed_nanos });
        }
        Ok(stamps)
    }

    pub fn cursor(&self, path: &Path) -> Result<Cursor> {
        let mut select = self.db.prepare_cached("SELECT cursor FROM logs WHERE path = ?")?;
        let json: Option<String> = select
            .query_row([path.to_string_lossy()], |row| row.get(0))
            .optional()?;
        let cursor = json.and_then(|json| serde_json::from_str(&json).or_warn("a log is read again from its start"));
        Ok(cursor.unwrap_or_default())
    }

    pub fn save(&mut self, log: &Log, cursor: &Cursor, problem: Option<String>) -> Result<()> {
        self.before_write()?;
        // A file this fresh may change again under the same stamp.
        let changed = if log.stamp.is_settled() {
            log.stamp.changed_nanos
        } else {
            0
        };
        let mut insert = self.db.prepare_cached(
            "INSERT OR REPLACE INTO logs (path, size, changed, skipped, problem, cursor)
             VALUES (?, ?, ?, ?, ?, ?)",
        )?;
        let path = log.path.to_string_lossy();
        let json = serde_json::to_string(cursor)?;
        insert.execute((path, log.stamp.size, changed, cursor.skipped as i64, problem, json))?;
        Ok(())
    }

    /// What was read from it stays.
    pub fn forget(&mut self, path: &str) -> Result<()> {
        self.before_write()?;
        self.db.execute("DELETE FROM logs WHERE path = ?", [path])?;
        Ok(())
    }

    pub fn add(&mut self, findings: &[Finding]) -> Result<()> {
        for finding in findings {
            self.before_write()?;
            let thread = self.thread_id(&finding.thread)?;
            match &finding.fact {
                Fact::Request(request) => self.add_request(finding, thread, request)?,
                Fact::SessionCost(cost) => agent_costs::record(&self.db, &finding.thread, finding.at, cost)?,
                Fact::LongResult(tokens, place) => long_results::record(&self.db, finding, thread, *tokens, place)?,
                Fact::PlanLimit(limit) => limits::record_logged(&self.db, &finding.thread.agent, limit, finding.at)?,
                Fact::FirstPrompt(tokens) => self.add_mark(finding, thread, "prompt", *tokens)?,
                Fact::Compacted => self.add_mark(finding, thread, "compaction", 0)?,
                Fact::HookAnswered => self.add_mark(finding, thread, "answer", 0)?,
                Fact::HookFailed => self.add_mark(finding, thread, "failure", 0)?,
                Fact::NoteDelivered(tokens) => self.add_mark(finding, thread, "note", *tokens)?,
            }
        }
        Ok(())
    }

    /// Their threads are summed up now, while other logs are still being read, and again if more of them follows.
    pub fn add_last(&mut self, findings: &[Finding]) -> Result<()> {
        self.add(findings)?;
        for run in findings.chunk_by(|one, next| one.thread == next.thread) {
            if let Some(thread) = self.threads.remove(&run[0].thread) {
                self.sum_up(thread)?;
            }
        }
        Ok(())
    }

    /// Whether anything changed.
    pub fn finish(mut self) -> Result<bool> {
        for folder in attribution::newly_enrolled(&self.db)? {
            self.before_write()?;
            folder.claim_threads(&self.db)?;
        }
        if self.writes > 0 {
            attribution::give_subagents_to_their_parents(&self.db)?;
        }
        for thread in self.dirty_threads()? {
            self.before_write()?;
            self.sum_up(thread)?;
        }
        if !self.db.is_autocommit() {
            self.db.execute_batch("COMMIT")?;
        }
        Ok(self.writes > 0)
    }

    /// Keeps a transaction open, and commits now and then.
    fn before_write(&mut self) -> Result<()> {
        self.writes += 1;
        if self.writes.is_multiple_of(ROWS_PER_COMMIT) {
            self.db.execute_batch("COMMIT")?;
        }
        if self.db.is_autocommit() {
            self.db.execute_batch("PRAGMA cache_size = -16384; BEGIN IMMEDIATE")?;
        }
        Ok(())
    }

    /// It also marks the thread as dirty.
    fn thread_id(&mut self, thread: &Arc<Thread>) -> Result<i64> {
        if let Some(&id) = self.threads.get(thread) {
            return Ok(id);
        }
        let mut upsert = self.db.prepare_cached(
            "INSERT INTO threads (agent, session, subagent, cwd, project, root, is_dirty)
             VALUES (?1, ?2, ?3, ?4, '', ?4, 1)
             ON CONFLICT DO UPDATE SET is_dirty = 1
             RETURNING id",
        )?;
        let session = text::clip(&thread.session, LONGEST_NAME);
        let subagent = text::clip(&thread.subagent, LONGEST_NAME);
        let id = upsert.query_row((&thread.agent, session, subagent, &thread.cwd), |row| row.get(0))?;
        self.threads.insert(thread.clone(), id);
        Ok(id)
    }

    fn add_mark(&self, finding: &Finding, thread: i64, kind: &str, tokens: i64) -> Result<()> {
        let mut upsert = self.db.prepare_cached(
            "INSERT INTO marks (key, thread, rank, at, kind, tokens) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT DO UPDATE SET thread = ?2, rank = ?3 WHERE ?3 < rank",
        )?;
        upsert.execute((finding.key, thread, finding.rank(), finding.at, kind, tokens))?;
        Ok(())
    }

    fn add_request(&self, finding: &Finding, thread: i64, request: &Request) -> Result<()> {
        const INSERT: &str =
            "INSERT OR IGNORE INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        const DIRTY_ITS_THREAD: &str = "
            UPDATE threads SET is_dirty = 1
            WHERE id = (SELECT thread FROM requests WHERE key = ?) AND NOT is_dirty";
        // A reply is logged again as it grows, so the largest counts are the true ones. Its first rows may lack the tier.
        const MERGE: &str = "
            UPDATE requests SET
                thread = iif(?3 < rank, ?2, thread), at = iif(?3 < rank, ?4, at), rank = min(rank, ?3),
                tier = iif(?7 != '' AND ?3 <= rank, ?7, tier), band = max(band, ?8), calls = max(calls, ?11),
                input = max(input, ?12), cache_read = max(cache_read, ?13),
                write_5m = max(write_5m, ?14), write_1h = max(write_1h, ?15), output = max(output, ?16),
                agent_cost = iif(?17 > ifnull(agent_cost, 0), ?17, agent_cost)
            WHERE key = ?1 AND (
                ?3 < rank OR ?11 > calls OR ?12 > input OR ?13 > cache_read
                OR ?14 + ?15 > write_5m + write_1h OR ?16 > output
                OR ?7 NOT IN ('', tier) OR ?17 > ifnull(agent_cost, 0))";

        let tokens = request.tokens;
        if !tokens.is_usable() {
            return Ok(());
        }
        let calls = request.calls.clamp(1, LARGEST_COUNT);
        let agent_cost = request.agent_cost.filter(|&dollars| agent_costs::is_known(dollars));
        let row = params![
            finding.key,    // ?1
            thread,         // ?2
            finding.rank(), // ?3
            finding.at,     // ?4
            request.kind.stored_name(),
            text::clip(&request.model, LONGEST_NAME),
            text::clip(&request.tier, LONGEST_NAME),
            prices::band_of(tokens.context() / calls), // ?8
            text::clip(&request.version, LONGEST_NAME),
            request.cache_seconds,
            calls,             // ?11
            tokens.input,      // ?12
            tokens.cache_read, // ?13
            tokens.write_5m,   // ?14
            tokens.write_1h,   // ?15
            tokens.output,     // ?16
            agent_cost,        // ?17
        ];
        let is_new = self.db.prepare_cached(INSERT)?.execute(row)? == 1;
        if !is_new {
            self.db.prepare_cached(DIRTY_ITS_THREAD)?.execute([finding.key])?;
            self.db.prepare_cached(MERGE)?.execute(row)?;
        }
        Ok(())
    }

    fn dirty_threads(&self) -> rusqlite::Result<Vec<i64>> {
        let mut select = self.db.prepare("SELECT id FROM threads WHERE is_dirty")?;
        select.query_map([], |row| row.get(0))?.collect()
    }

    fn sum_up(&self, thread: i64) -> Result<()> {
        let drop_superseded = "
            DELETE FROM requests INDEXED BY inherited_requests
            WHERE thread = ?1 AND kind = 'inherited'
                AND EXISTS (SELECT 1 FROM requests WHERE thread = ?1 AND kind != 'inherited')";
        let drop_totals = "DELETE FROM totals WHERE thread = ?1";
        let add_totals = format!(
            "INSERT INTO totals
             SELECT ?1, at / {QUARTER_MICROS} AS quarter, model, tier, band,
                sum(calls), sum(input), sum(cache_read), sum(write_5m), sum(write_1h), sum(output),
                iif(count(agent_cost) = count(*), sum(agent_cost), NULL), 0
             FROM requests WHERE thread = ?1
             GROUP BY quarter, model, tier, band"
        );
        let mark_clean = "
            UPDATE threads SET is_dirty = 0, last_at = ifnull((SELECT max(at) FROM requests WHERE thread = ?1), 0),
                opening = max(0, ifnull((
                    SELECT min((input + cache_read + write_5m + write_1h) / calls) FROM requests
                    WHERE thread = ?1 AND kind = 'turn'), 0)
                    - ifnull((SELECT sum(tokens) FROM marks WHERE thread = ?1 AND kind = 'prompt'), 0))
            WHERE id = ?1";
        for sql in [drop_superseded, drop_totals, &add_totals, mark_clean] {
            self.db.prepare_cached(sql)?.execute([thread])?;
        }
        long_results::follow(&self.db, thread)?;
        rebuilds::detect(&self.db, thread)
    }
}

#[cfg(test)]
mod tests {
    use wolf_protocol::Home;

    use super::*;
    use crate::ledger::finding::Kind;
    use crate::ledger::tokens::Tokens;
    use crate::store::database::LEDGER;

    fn finding(key: i64, session: &str, kind: Kind, output: i64) -> Finding {
        Finding {
            key,
            thread: Arc::new(Thread {
                session: session.to_owned(),
                ..Thread::default()
            }),
            is_copy: false,
            at: 1,
            fact: Fact::Request(Request {
                kind,
                tokens: Tokens::from_inclusive(0, 0, 0, output),
                ..Request::default()
            }),
        }
    }

    /// Each session's output, after each finding was imported as a log of its own.
    fn outputs(findings: &[Finding]) -> String {
        let dir = tempfile::tempdir().unwrap();
        let mut writer = Writer::new(LEDGER.snapshot(&Home::at(dir.path())).unwrap());
        for log in findings.chunks(1) {
            writer.add_last(log).unwrap();
        }
        for thread in writer.dirty_threads().unwrap() {
            writer.sum_up(thread).unwrap();
        }
        let sql = "SELECT group_concat(session || '=' || output) FROM totals JOIN threads ON thread = id";
        writer.db.query_row(sql, [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn a_request_counts_once_at_its_largest_and_for_the_session_that_has_the_original() {
        let mut copy = finding(1, "resumed", Kind::Turn, 90);
        copy.is_copy = true;
        assert_eq!(outputs(&[copy, finding(1, "first", Kind::Turn, 20)]), "first=90");
    }

    #[test]
    fn an_inherited_sum_gives_way_to_the_sessions_own_log_and_a_damaged_count_is_left_out() {
        let findings = [
            finding(1, "a", Kind::Inherited, 500),
            finding(2, "a", Kind::Turn, 20),
            finding(3, "a", Kind::Turn, -5),
        ];
        assert_eq!(outputs(&findings), "a=20");
    }
}
