//! What is forgotten, once a day, so that months of use stay small. Totals, usage and knowledge never are.

use std::path::Path;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use rusqlite::Connection;

use super::exit::Exit;
use super::reports::projects;
use super::services::Services;
use crate::anatomy::{index, index_files};
use crate::error::OrWarn;
use crate::store::database::MAIN;

const EVENTS_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
/// An index is made again when its worktree is next used.
const INDEXES_FOR: Duration = Duration::from_secs(30 * 86_400);

/// Unlike an age, a count cannot be fooled by a wrong clock.
struct Cap {
    table: &'static str,
    time_column: &'static str,
    most_rows: u32,
}

const CAPS: [Cap; 6] = [
    Cap::new("events", "id", 200_000),
    Cap::new("touches", "last_at", 50_000),
    Cap::new("commands", "last_at", 5000),
    Cap::new("sessions", "updated_at", 5000),
    Cap::new("shortened_calls", "at", 5000),
    Cap::new("decisions", "at", 20_000),
];

impl Cap {
    const fn new(table: &'static str, time_column: &'static str, most_rows: u32) -> Self {
        Self {
            table,
            time_column,
            most_rows,
        }
    }

    fn apply(&self, db: &Connection) -> rusqlite::Result<usize> {
        let Self {
            table,
            time_column,
            most_rows,
        } = self;
        let first_kept =
            format!("SELECT {time_column} FROM {table} ORDER BY {time_column} DESC LIMIT 1 OFFSET {most_rows} - 1");
        db.execute(&format!("DELETE FROM {table} WHERE {time_column} < ({first_kept})"), [])
    }
}

pub fn apply(services: &Services, now: Timestamp) {
    if MAIN.is_damaged(&services.home) {
        return services.exit.make(Exit::Damaged);
    }
    // An event's id begins with its time.
    let oldest_id = (((now - EVENTS_FOR).as_microsecond() as u128) << 64).to_be_bytes();
    services.store.writer.queue(move |db| {
        db.execute("DELETE FROM events WHERE id < ?", [oldest_id])?;
        for cap in &CAPS {
            cap.apply(db)?;
        }
        Ok(())
    });
    forget_gone_worktrees(services);
    // They are kept for a while, so that going back to the earlier release needs no new scan.
    for index in index_files::of_earlier_layouts(&services.home) {
        if !was_written_lately(&index) {
            index_files::remove(&index);
        }
    }
}

fn forget_gone_worktrees(services: &Services) {
    let recorded = projects::recorded(&services.home).or_warn("cannot list the worktrees");
    for worktree in recorded.unwrap_or_default() {
        let index = index::path_of(&services.home, &worktree.project, &worktree.root);
        if worktree.exists() || was_written_lately(&index) {
            continue;
        }
        index_files::remove(&index);
        let root = worktree.root.to_string_lossy().into_owned();
        services.store.writer.queue(move |db| {
            for table in ["worktrees", "jobs", "replacements"] {
                db.execute(&format!("DELETE FROM {table} WHERE root = ?"), [&root])?;
            }
            Ok(())
        });
    }
}

fn was_written_lately(index: &Path) -> bool {
    ["db", "db-wal"].into_iter().any(|ending| {
        let written = index.with_extension(ending).metadata().and_then(|file| file.modified());
        written.is_ok_and(|time| time.elapsed().unwrap_or_default() <= INDEXES_FOR)
    })
}
