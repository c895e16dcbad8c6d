//! How each family's shortened results fared in a project. One that keeps being fetched again backs off.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use rusqlite::{Connection, Result};
use serde::Serialize;

use crate::store::Store;

/// A family is judged by this many of its latest results.
const RESULTS_JUDGED: usize = 10;
/// Older results are no evidence, so a family that backed off tries again.
const EVIDENCE_LASTS: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "ShorteningStage")]
pub enum Stage {
    Fold,
    Condense,
}

impl Stage {
    fn key(self) -> &'static str {
        match self {
            Self::Fold => "fold",
            Self::Condense => "condense",
        }
    }

    /// Agents read files again for their own reasons, so a fold, which loses nothing, needs more against it.
    fn has_failed(self, fetched_again: usize, results: usize) -> bool {
        match self {
            Self::Fold => fetched_again >= 5 && 4 * fetched_again >= 3 * results,
            Self::Condense => fetched_again >= 3 && 2 * fetched_again >= results,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct BackOff {
    pub family: String,
    pub stage: Stage,
    pub results: usize,
    pub fetched_again: usize,
    /// It ends by this time at the latest.
    #[ts(as = "String")]
    pub until: Timestamp,
}

struct Entry {
    /// When the result was shortened, in microseconds, and unique in its project.
    id: i64,
    family: String,
    stage: Stage,
    is_fetched_again: bool,
}

/// One project's latest shortened results, the oldest first.
#[derive(Default)]
pub struct TrackRecord(Vec<Entry>);

impl TrackRecord {
    pub fn load(db: &Connection, project: &str) -> Result<Self> {
        let sql = "SELECT at, family, stage, is_fetched_again FROM shortenings WHERE project = ? ORDER BY at";
        let mut statement = db.prepare(sql)?;
        let entries = statement.query_map([project], |row| {
            let stage = if row.get::<_, String>(2)? == Stage::Fold.key() {
                Stage::Fold
            } else {
                Stage::Condense
            };
            Ok(Entry {
                id: row.get(0)?,
                family: row.get(1)?,
                stage,
                is_fetched_again: row.get(3)?,
            })
        })?;
        Ok(Self(entries.collect::<Result<_>>()?))
    }

    pub fn backed_off(&self, now: Timestamp) -> Vec<BackOff> {
        let mut tallies: Vec<BackOff> = Vec::new();
        for entry in &self.0 {
            let until = Timestamp::from_microsecond(entry.id).and_then(|at| at.checked_add(EVIDENCE_LASTS));
            let Some(until) = until.ok().filter(|&until| until > now) else {
                continue;
            };
            let fetched_again = usize::from(entry.is_fetched_again);
            match tallies
                .iter_mut()
                .find(|tally| tally.family == entry.family && tally.stage == entry.stage)
            {
                Some(tally) => {
                    tally.results += 1;
                    tally.fetched_again += fetched_again;
                    tally.until = until;
                }
                None => {
                    let (family, stage) = (entry.family.clone(), entry.stage);
                    tallies.push(BackOff {
                        family,
                        stage,
                        results: 1,
                        fetched_again,
                        until,
                    });
                }
            }
        }
        tallies.retain(|tally| tally.stage.has_failed(tally.fetched_again, tally.results));
        tallies
    }

    /// Returns the id of an entry that made room.
    fn add(&mut self, entry: Entry) -> Option<i64> {
        let is_alike = |other: &Entry| other.family == entry.family && other.stage == entry.stage;
        let is_full = self.0.iter().filter(|other| is_alike(other)).count() >= RESULTS_JUDGED;
        let oldest = self
            .0
            .iter()
            .position(is_alike)
            .filter(|_| is_full)
            .map(|at| self.0.remove(at).id);
        self.0.push(entry);
        oldest
    }
}

/// The daemon's copies, by project id. They are ahead of the database, whose writes wait for a commit.
#[derive(Default)]
pub struct TrackRecords(Mutex<HashMap<String, TrackRecord>>);

impl TrackRecords {
    fn with<T>(&self, store: &Store, project: &str, work: impl FnOnce(&mut TrackRecord) -> T) -> T {
        let mut records = self.0.lock();
        let record = records.entry(project.to_owned()).or_insert_with(|| {
            TrackRecord::load(&store.read(), project).unwrap_or_else(|error| {
                tracing::warn!(%error, "cannot read how earlier results fared");
                TrackRecord::default()
            })
        });
        work(record)
    }

    pub fn backed_off(&self, store: &Store, project: &str, now: Timestamp) -> Vec<BackOff> {
        self.with(store, project, |record| record.backed_off(now))
    }

    /// Returns the new entry's id.
    pub fn add(&self, store: &Store, project: &str, family: &'static str, stage: Stage, at: i64) -> i64 {
        let (id, dropped) = self.with(store, project, |record| {
            let id = record.0.last().map_or(at, |last| at.max(last.id + 1));
            (
                id,
                record.add(Entry {
                    id,
                    family: family.to_owned(),
                    stage,
                    is_fetched_again: false,
                }),
            )
        });
        let project = project.to_owned();
        store.writer.queue(move |db| {
            db.prepare_cached("DELETE FROM shortenings WHERE project = ? AND at = ?")?
                .execute((&project, dropped))?;
            let sql = "INSERT OR REPLACE INTO shortenings VALUES (?, ?, ?, ?, 0)";
            db.prepare_cached(sql)?
                .execute((&project, id, family, stage.key()))
                .map(drop)
        });
        id
    }

    pub fn mark_fetched_again(&self, store: &Store, project: &str, id: i64) {
        self.with(store, project, |record| {
            record
                .0
                .iter_mut()
                .filter(|entry| entry.id == id)
                .for_each(|entry| entry.is_fetched_again = true);
        });
        let (project, sql) = (
            project.to_owned(),
            "UPDATE shortenings SET is_fetched_again = 1 WHERE project = ? AND at = ?",
        );
        store
            .writer
            .queue(move |db| db.prepare_cached(sql)?.execute((&project, id)).map(drop));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(stage: Stage, fates: &str) -> TrackRecord {
        let mut record = TrackRecord::default();
        for (id, fate) in (1..).zip(fates.chars()) {
            record.add(Entry {
                id,
                family: "file_print".to_owned(),
                stage,
                is_fetched_again: fate == 'x',
            });
        }
        record
    }

    #[test]
    fn a_family_backs_off_when_enough_of_its_latest_results_were_fetched_again() {
        let cases = [
            (Stage::Condense, "xx", false),
            (Stage::Condense, "x.x.x", true),
            (Stage::Condense, "x..x..x", false),
            (Stage::Condense, "....................xxxxx", true),
            (Stage::Fold, "x.x.x.x.x", false),
            (Stage::Fold, "xxxxx", true),
        ];
        for (stage, fates, backs_off) in cases {
            assert_eq!(
                !record(stage, fates).backed_off(Timestamp::UNIX_EPOCH).is_empty(),
                backs_off,
                "{fates}"
            );
        }
    }

    #[test]
    fn it_tries_again_when_the_evidence_is_old() {
        let record = record(Stage::Condense, "xxx");
        let until = record.backed_off(Timestamp::UNIX_EPOCH)[0].until;
        assert!(until > Timestamp::UNIX_EPOCH + EVIDENCE_LASTS && record.backed_off(until).is_empty());
    }
}
