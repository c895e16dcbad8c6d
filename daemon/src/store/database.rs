//! A database that cannot be rebuilt: opening it, migrating it, and never losing it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};
use wolf_protocol::Home;
use wolf_protocol::envelope::now_micros;

use super::connection::{is_corruption, open_read_only, open_writable, schema_version, set_aside};
use crate::platform;

pub const LARGEST_LOG: u64 = 64 << 20;

pub struct Database {
    name: &'static str,
    migrations: &'static [&'static str],
}

pub const MAIN: Database = Database {
    name: "wolf",
    migrations: &[
        include_str!("../../../migrations/001_events.sql"),
        include_str!("../../../migrations/002_touches.sql"),
        include_str!("../../../migrations/003_memory.sql"),
        include_str!("../../../migrations/004_handover.sql"),
        include_str!("../../../migrations/005_receipts.sql"),
        include_str!("../../../migrations/006_outputs.sql"),
        include_str!("../../../migrations/007_governor.sql"),
        include_str!("../../../migrations/008_removed_fixes.sql"),
        include_str!("../../../migrations/009_packet_queue.sql"),
        include_str!("../../../migrations/010_advice.sql"),
        include_str!("../../../migrations/011_runs_off.sql"),
        include_str!("../../../migrations/012_delivery.sql"),
    ],
};

/// A file of its own, so that a long import never holds the writer that hooks depend on.
pub const LEDGER: Database = Database {
    name: "ledger",
    migrations: &[
        include_str!("../../../migrations/ledger/001_usage.sql"),
        include_str!("../../../migrations/ledger/002_advice.sql"),
    ],
};

pub const ALL: [Database; 2] = [MAIN, LEDGER];

impl Database {
    pub fn path(&self, home: &Home) -> PathBuf {
        home.dir().join(format!("{}.db", self.name))
    }

    /// For its one writer. A damaged file is set aside, and a new one started.
    pub fn open(&self, home: &Home) -> Result<Connection> {
        let path = self.path(home);
        let opened = match self.open_migrated(&path) {
            Err(error) if is_corruption(&error) => self.set_aside(home).and_then(|()| self.open_migrated(&path)),
            opened => opened,
        };
        opened.with_context(|| format!("cannot open {}", path.display()))
    }

    pub fn log_bytes(&self, home: &Home) -> u64 {
        log_bytes(&self.path(home))
    }

    /// Whether an earlier release wrote it, and it has yet to be migrated.
    pub fn is_outdated(&self, home: &Home) -> bool {
        let version = open_read_only(&self.path(home)).and_then(|stored| schema_version(&stored));
        version.is_ok_and(|version| (1..self.migrations.len()).contains(&version))
    }

    /// It reads the whole file.
    pub fn is_damaged(&self, home: &Home) -> bool {
        let check = || {
            anyhow::Ok(
                self.snapshot(home)?
                    .query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))?,
            )
        };
        check().map_or_else(|error| is_corruption(&error), |verdict| verdict != "ok")
    }

    pub fn set_aside(&self, home: &Home) -> Result<()> {
        Ok(set_aside(&self.path(home), &format!("corrupt-{}", now_micros()))?)
    }

    /// Has the next daemon set it aside. This one still has it open, and Windows renames no open database.
    pub fn condemn(&self, home: &Home) -> Result<()> {
        Ok(std::fs::write(self.condemnation(home), "")?)
    }

    pub fn set_aside_if_condemned(&self, home: &Home) -> Result<()> {
        if self.condemnation(home).exists() {
            if self.path(home).exists() {
                self.set_aside(home)?;
            }
            std::fs::remove_file(self.condemnation(home))?;
        }
        Ok(())
    }

    fn condemnation(&self, home: &Home) -> PathBuf {
        self.path(home).with_extension("damaged")
    }

    fn open_migrated(&self, path: &Path) -> Result<Connection> {
        let version = if path.exists() {
            schema_version(&open_read_only(path)?)?
        } else {
            0
        };
        self.ensure_known(version)?;
        leave_pinned_log(path)?;
        if (1..self.migrations.len()).contains(&version) {
            copy(
                path,
                &path.with_extension(format!("before-{}.db", self.migrations.len())),
            )
            .context("it cannot be backed up")?;
        }
        let mut connection = open_writable(path)?;
        if version < self.migrations.len() {
            self.migrate(&mut connection)?;
        }
        Ok(connection)
    }

    fn ensure_known(&self, version: usize) -> Result<()> {
        ensure!(
            version <= self.migrations.len(),
            "a newer release of wolfd wrote it, so it was left untouched. Install that release again"
        );
        Ok(())
    }

    fn migrate(&self, connection: &mut Connection) -> Result<()> {
        Ok(Migrations::new(self.migrations.iter().map(|sql| M::up(sql)).collect()).to_latest(connection)?)
    }

    /// What is committed, for a reader. Empty before the first write.
    pub fn snapshot(&self, home: &Home) -> Result<Connection> {
        let path = self.path(home);
        let open = || {
            let stored = path.exists().then(|| open_read_only(&path)).transpose()?;
            let version = stored.as_ref().map_or(Ok(0), schema_version)?;
            self.ensure_known(version)?;
            if let Some(stored) = stored.filter(|_| version > 0) {
                if version < self.migrations.len() {
                    bail!("it is from an earlier release; run `wolfctl daemon restart` to upgrade it");
                }
                return Ok(stored);
            }
            let mut empty = Connection::open_in_memory()?;
            self.migrate(&mut empty)?;
            Ok(empty)
        };
        open().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Opens and checks a copy in `scratch`, and leaves the original as it is.
    pub fn rehearse(&self, home: &Home, scratch: &Home) -> Result<()> {
        // Whatever the user has now, a damaged file would have to be replaced by a new one.
        self.migrate(&mut Connection::open_in_memory()?)
            .with_context(|| format!("a new {}.db cannot be made", self.name))?;
        if self.path(home).exists() {
            // Damage that is already there is no fault of this release.
            copy(&self.path(home), &self.path(scratch))
                .or_else(|error| if is_corruption(&error) { Ok(()) } else { Err(error) })?;
        }
        let rehearsed = self
            .open_migrated(&self.path(scratch))
            .with_context(|| format!("a copy of {}.db cannot be migrated", self.name))?;
        let verdict: String = rehearsed.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        ensure!(
            verdict == "ok",
            "a copy of {}.db is damaged after its migration: {verdict}",
            self.name
        );
        Ok(())
    }
}

fn log_bytes(path: &Path) -> u64 {
    path.with_extension("db-wal").metadata().map_or(0, |log| log.len())
}

/// A reader that stays inside a transaction keeps the write-ahead log from ever being emptied. It is left with
/// the old files, and we go on in a copy. A crash in between is finished by the next call.
fn leave_pinned_log(path: &Path) -> Result<()> {
    let renewed = path.with_extension("renewed.db");
    if platform::REPLACES_OPEN_FILES && !renewed.exists() && log_bytes(path) > LARGEST_LOG {
        copy(path, &renewed).unwrap_or_else(|error| tracing::warn!("the write-ahead log stays large: {error:#}"));
    }
    if renewed.exists() {
        let companions = ["db-wal", "db-shm"].map(|ending| path.with_extension(ending));
        companions
            .iter()
            .filter(|file| file.exists())
            .try_for_each(std::fs::remove_file)?;
        std::fs::rename(renewed, path)?;
    }
    Ok(())
}

/// `to` appears only once it is whole.
fn copy(from: &Path, to: &Path) -> Result<()> {
    let draft = to.with_extension("tmp");
    let _ = std::fs::remove_file(&draft);
    open_read_only(from)?.execute("VACUUM INTO ?", [draft.to_string_lossy()])?;
    std::fs::File::options().write(true).open(&draft)?.sync_all()?;
    Ok(std::fs::rename(draft, to)?)
}
