//! What is forgotten, once a day, so that months of use stay small. Totals, usage and knowledge never are.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::{Daemon, Exit};
use crate::app::reports::projects;
use crate::store;

const EVENTS_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
/// A table, its time column and its most rows. Unlike an age, a count cannot be fooled by a wrong clock.
const CAPS: [(&str, &str, u32); 6] = [
    ("events", "id", 200_000),
    ("touches", "last_at", 50_000),
    ("commands", "last_at", 5000),
    ("sessions", "updated_at", 5000),
    ("shortened_calls", "at", 5000),
    ("decisions", "at", 20_000),
];
/// An index is made again when its worktree is next used.
const INDEXES_FOR: Duration = Duration::from_secs(30 * 86_400);

pub fn apply(daemon: &Daemon, now: Timestamp) {
    if store::database::MAIN.is_damaged(&daemon.home) {
        return daemon.request_exit(Exit::Damaged);
    }
    let oldest = (((now - EVENTS_FOR).as_microsecond() as u128) << 64).to_be_bytes();
    daemon.engine.store.writer.queue(move |db| {
        db.execute("DELETE FROM events WHERE id < ?", [oldest])?;
        CAPS.iter().try_for_each(|(table, time, most)| {
            let first_kept = format!("SELECT {time} FROM {table} ORDER BY {time} DESC LIMIT 1 OFFSET {most} - 1");
            db.execute(&format!("DELETE FROM {table} WHERE {time} < ({first_kept})"), [])
                .map(drop)
        })
    });
    forget_gone_worktrees(daemon);
}

fn forget_gone_worktrees(daemon: &Daemon) {
    for gone in projects::recorded(&daemon.home)
        .into_iter()
        .flatten()
        .filter(|known| !known.exists())
    {
        let index = crate::anatomy::index::path_of(&daemon.home, &gone.project, &gone.root);
        let written = ["db-wal", "db"]
            .into_iter()
            .filter_map(|ending| index.with_extension(ending).metadata().ok()?.modified().ok())
            .max();
        let age = written.map(|time| time.elapsed().unwrap_or_default());
        if age.is_none_or(|age| age > INDEXES_FOR) {
            ["db", "db-wal", "db-shm", "lock"]
                .into_iter()
                .for_each(|ending| _ = std::fs::remove_file(index.with_extension(ending)));
            let root = gone.root.to_string_lossy().into_owned();
            daemon.engine.store.writer.queue(move |db| {
                ["worktrees", "jobs", "replacements"].iter().try_for_each(|table| {
                    db.execute(&format!("DELETE FROM {table} WHERE root = ?"), [&root])
                        .map(drop)
                })
            });
        }
    }
}
