//! Storing findings once each, and keeping the sums and the attribution that follow from them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::import::{Cursor, Log};
use super::{BANDS, Fact, Finding, QUARTER_MICROS, Request, Thread, rebuilds};
use crate::project;
use crate::project::watched::Stamp;
use crate::text;

const ROWS_PER_COMMIT: usize = 50_000;
const LONGEST_NAME: usize = 128;

pub struct Writer {
    db: Connection,
    threads: HashMap<Arc<Thread>, i64>,
    uncommitted: usize,
}

impl Writer {
    pub fn new(db: Connection) -> Self {
        Self {
            db,
            threads: HashMap::new(),
            uncommitted: 0,
        }
    }

    /// Before each write.
    fn begin(&mut self) -> Result<()> {
        self.uncommitted += 1;
        if self.uncommitted.is_multiple_of(ROWS_PER_COMMIT) {
            self.db.execute_batch("COMMIT")?;
        }
        if self.db.is_autocommit() {
            self.db.execute_batch("PRAGMA cache_size = -16384; BEGIN IMMEDIATE")?;
        }
        Ok(())
    }

    /// Of the logs that were read to their end.
    pub fn stamps(&self) -> Result<HashMap<String, Stamp>> {
        let mut select = self
            .db
            .prepare("SELECT path, iif(problem ISNULL, size, -1), changed FROM logs")?;
        let rows = select.query_map([], |row| {
            Ok((
                row.get(0)?,
                Stamp {
                    size: row.get(1)?,
                    changed_nanos: row.get(2)?,
                },
            ))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn cursor(&self, path: &Path) -> Result<Cursor> {
        let mut select = self.db.prepare_cached("SELECT cursor FROM logs WHERE path = ?")?;
        let stored: Option<String> = select
            .query_row([path.to_string_lossy()], |row| row.get(0))
            .optional()?;
        Ok(stored
            .and_then(|json| serde_json::from_str(&json).ok())
            .unwrap_or_default())
    }

    pub fn save(&mut self, log: &Log, cursor: &Cursor, problem: Option<String>) -> Result<()> {
        self.begin()?;
        // A file this fresh may change again under the same stamp.
        let changed = if log.stamp.is_settled() {
            log.stamp.changed_nanos
        } else {
            0
        };
        let row = (
            log.path.to_string_lossy(),
            log.stamp.size,
            changed,
            cursor.skipped as i64,
            problem,
            serde_json::to_string(cursor)?,
        );
        self.db
            .prepare_cached("INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?)")?
            .execute(row)?;
        Ok(())
    }

    /// What was read from it stays.
    pub fn forget(&mut self, path: &str) -> Result<()> {
        self.begin()?;
        Ok(self.db.execute("DELETE FROM logs WHERE path = ?", [path]).map(drop)?)
    }

    fn thread(&mut self, thread: &Arc<Thread>) -> Result<i64> {
        if let Some(&id) = self.threads.get(thread) {
            return Ok(id);
        }
        let [session, subagent] = [&thread.session, &thread.subagent].map(|name| text::clip(name, LONGEST_NAME));
        let sql = "INSERT INTO threads VALUES (NULL, ?1, ?2, ?3, ?4, '', ?4, 0, 1) ON CONFLICT DO UPDATE SET is_dirty = 1 RETURNING id";
        let id = self
            .db
            .prepare_cached(sql)?
            .query_row((&thread.agent, session, subagent, &thread.cwd), |row| row.get(0))?;
        self.threads.insert(thread.clone(), id);
        Ok(id)
    }

    pub fn add(&mut self, finding: &Finding) -> Result<()> {
        self.begin()?;
        let thread = self.thread(&finding.thread)?;
        let rank = 2 * i64::from(finding.is_copy) + i64::from(!finding.thread.subagent.is_empty());
        let (kind, tokens) = match &finding.fact {
            Fact::Request(request) => return self.add_request(finding, thread, rank, request),
            Fact::Compacted => ("compaction", 0),
            Fact::HookAnswered => ("answer", 0),
            Fact::HookFailed => ("failure", 0),
            Fact::NoteDelivered(tokens) => ("note", *tokens),
        };
        let sql = "INSERT INTO marks VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET thread = ?2, rank = ?3 WHERE ?3 < rank";
        self.db
            .prepare_cached(sql)?
            .execute((finding.key, thread, rank, finding.at, kind, tokens))?;
        Ok(())
    }

    /// Their threads are summed up now, while other logs are still being read, and again if more of them follows.
    pub fn add_last(&mut self, findings: &[Finding]) -> Result<()> {
        findings.iter().try_for_each(|finding| self.add(finding))?;
        for run in findings.chunk_by(|one, next| one.thread == next.thread) {
            if let Some(thread) = self.threads.remove(&run[0].thread) {
                self.sum_up(thread)?;
            }
        }
        Ok(())
    }

    /// A reply is logged again as it grows, so the largest counts are the true ones.
    fn add_request(&self, finding: &Finding, thread: i64, rank: i64, request: &Request) -> Result<()> {
        let Request {
            kind,
            cache_seconds,
            tokens,
            ..
        } = *request;
        if !tokens.is_usable() {
            return Ok(());
        }
        let calls = request.calls.clamp(1, super::LARGEST_COUNT);
        let band = BANDS
            .into_iter()
            .rfind(|&band| tokens.context() / calls > band)
            .unwrap_or(0);
        let kind = ["turn", "compaction", "sum", "inherited"][kind as usize];
        let [model, tier, version] =
            [&request.model, &request.tier, &request.version].map(|name| text::clip(name, LONGEST_NAME));
        let [input, read, short, long, output] = tokens.counts();
        let row = params![
            finding.key,
            thread,
            rank,
            finding.at,
            kind,
            model,
            tier,
            band,
            version,
            cache_seconds,
            calls,
            input,
            read,
            short,
            long,
            output
        ];
        let sql = "INSERT OR IGNORE INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        if self.db.prepare_cached(sql)?.execute(row)? == 1 {
            return Ok(());
        }
        let sql =
            "UPDATE threads SET is_dirty = 1 WHERE id = (SELECT thread FROM requests WHERE key = ?) AND NOT is_dirty";
        self.db.prepare_cached(sql)?.execute([finding.key])?;
        self.db
            .prepare_cached(
                "UPDATE requests SET thread = iif(?3 < rank, ?2, thread), at = iif(?3 < rank, ?4, at), rank = min(rank, ?3),
                    band = max(band, ?8), calls = max(calls, ?11), input = max(input, ?12), cache_read = max(cache_read, ?13),
                    write_5m = max(write_5m, ?14), write_1h = max(write_1h, ?15), output = max(output, ?16)
                 WHERE key = ?1 AND (?3 < rank OR ?11 > calls OR ?12 > input OR ?13 > cache_read OR ?14 + ?15 > write_5m + write_1h OR ?16 > output)",
            )?
            .execute(row)?;
        Ok(())
    }

    /// Whether anything changed.
    pub fn finish(mut self) -> Result<bool> {
        self.attribute()?;
        let dirty: Vec<i64> = self
            .db
            .prepare("SELECT id FROM threads WHERE is_dirty")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        for thread in dirty {
            self.begin()?;
            self.sum_up(thread)?;
        }
        if !self.db.is_autocommit() {
            self.db.execute_batch("COMMIT")?;
        }
        Ok(self.uncommitted > 0)
    }

    fn sum_up(&self, thread: i64) -> Result<()> {
        let statements = [
            "DELETE FROM requests INDEXED BY inherited_requests WHERE thread = ?1 AND kind = 'inherited'
                AND EXISTS (SELECT 1 FROM requests WHERE thread = ?1 AND kind != 'inherited')",
            "DELETE FROM totals WHERE thread = ?1",
            &format!(
                "INSERT INTO totals SELECT ?1, at / {QUARTER_MICROS}, model, tier, band,
                    sum(calls), sum(input), sum(cache_read), sum(write_5m), sum(write_1h), sum(output)
                 FROM requests WHERE thread = ?1 GROUP BY 2, 3, 4, 5"
            ),
            "UPDATE threads SET is_dirty = 0, last_at = ifnull((SELECT max(at) FROM requests WHERE thread = ?1), 0) WHERE id = ?1",
        ];
        statements
            .iter()
            .try_for_each(|sql| self.db.prepare_cached(sql)?.execute([thread]).map(drop))?;
        rebuilds::detect(&self.db, thread)
    }

    /// A folder may be enrolled long after its sessions ran. Once known, a thread's project never changes.
    fn attribute(&mut self) -> Result<()> {
        let sql = "SELECT DISTINCT cwd FROM threads WHERE project = ''";
        let folders: Vec<String> = self
            .db
            .prepare(sql)?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        for cwd in folders.iter().filter(|cwd| Path::new(cwd).is_absolute()) {
            let root = wolf_protocol::project::find_root(Path::new(cwd)).and_then(|root| root.canonicalize().ok());
            if let Some((id, root)) = root.and_then(|root| Some((project::known_id(&root)?, root))) {
                self.begin()?;
                let sql = "UPDATE threads SET project = ?, root = ? WHERE project = '' AND cwd = ?";
                self.db.execute(sql, (id, root.to_string_lossy(), cwd))?;
            }
        }
        if self.uncommitted > 0 {
            // A subagent may start wherever its parent has wandered.
            self.db.execute_batch(
                "UPDATE threads SET project = parent.project, root = parent.root FROM threads AS parent
                 WHERE threads.project = '' AND threads.subagent != '' AND parent.project != ''
                    AND (parent.session, parent.agent, parent.subagent) = (threads.session, threads.agent, '')",
            )?;
        }
        Ok(())
    }
}
