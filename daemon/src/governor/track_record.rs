//! How each family's shortened results fared in a project. One that keeps being fetched again backs off.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use rusqlite::{Connection, Result, Row};
use serde::{Deserialize, Serialize};

use crate::error::OrWarn;
use crate::store::Store;

/// A family is judged by this many of its latest results.
const RESULTS_JUDGED: usize = 10;
/// Older results are no evidence, so a family that backed off tries again.
const EVIDENCE_LASTS: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ts_rs::TS)]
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

impl Entry {
    fn from_row(row: &Row) -> Result<Self> {
        let stage: String = row.get("stage")?;
        Ok(Self {
            id: row.get("at")?,
            family: row.get("family")?,
            stage: if stage == Stage::Fold.key() {
                Stage::Fold
            } else {
                Stage::Condense
            },
            is_fetched_again: row.get("is_fetched_again")?,
        })
    }

    fn is_of(&self, family: &str, stage: Stage) -> bool {
        self.family == family && self.stage == stage
    }

    fn is_evidence_until(&self) -> Option<Timestamp> {
        Timestamp::from_microsecond(self.id)
            .and_then(|at| at.checked_add(EVIDENCE_LASTS))
            .or_warn("a shortened result has an impossible time")
    }
}

/// One project's latest shortened results.
#[derive(Default)]
pub struct TrackRecord {
    /// The oldest first.
    entries: Vec<Entry>,
}

impl TrackRecord {
    pub fn load(db: &Connection, project: &str) -> Result<Self> {
        let mut select = db.prepare(
            "SELECT at, family, stage, is_fetched_again FROM shortenings
             WHERE project = ?
             ORDER BY at",
        )?;
        let entries = select.query_map([project], Entry::from_row)?.collect::<Result<_>>()?;
        Ok(Self { entries })
    }

    pub fn backed_off(&self, now: Timestamp) -> Vec<BackOff> {
        let mut tallies: Vec<BackOff> = Vec::new();
        for entry in &self.entries {
            let Some(until) = entry.is_evidence_until().filter(|&until| until > now) else {
                continue;
            };
            let fetched_again = usize::from(entry.is_fetched_again);
            if let Some(tally) = tallies.iter_mut().find(|tally| entry.is_of(&tally.family, tally.stage)) {
                tally.results += 1;
                tally.fetched_again += fetched_again;
                tally.until = until;
            } else {
                tallies.push(BackOff {
                    family: entry.family.clone(),
                    stage: entry.stage,
                    results: 1,
                    fetched_again,
                    until,
                });
            }
        }
        tallies.retain(|tally| tally.stage.has_failed(tally.fetched_again, tally.results));
        tallies
    }

    fn unused_id(&self, at: i64) -> i64 {
        self.entries.last().map_or(at, |last| at.max(last.id + 1))
    }

    /// Returns the id of an entry that made room.
    fn add(&mut self, entry: Entry) -> Option<i64> {
        let is_alike = |other: &Entry| other.is_of(&entry.family, entry.stage);
        let oldest = self.entries.iter().position(is_alike);
        let is_full = self.entries.iter().filter(|other| is_alike(other)).count() >= RESULTS_JUDGED;
        self.entries.push(entry);
        if !is_full {
            return None;
        }
        Some(self.entries.remove(oldest?).id)
    }
}

/// The daemon's copies, by project id. They are ahead of the database, whose writes wait for a commit.
#[derive(Default)]
pub struct TrackRecords(Mutex<HashMap<String, TrackRecord>>);

impl TrackRecords {
    fn of(&self, store: &Store, project: &str) -> MappedMutexGuard<'_, TrackRecord> {
        let load = || {
            TrackRecord::load(&store.read(), project)
                .or_warn("cannot read how earlier results fared")
                .unwrap_or_default()
        };
        MutexGuard::map(self.0.lock(), |records| {
            records.entry(project.to_owned()).or_insert_with(load)
        })
    }

    pub fn backed_off(&self, store: &Store, project: &str, now: Timestamp) -> Vec<BackOff> {
        self.of(store, project).backed_off(now)
    }

    /// Returns the new entry's id.
    pub fn add(&self, store: &Store, project: &str, family: &'static str, stage: Stage, at: i64) -> i64 {
        let mut record = self.of(store, project);
        let id = record.unused_id(at);
        let dropped = record.add(Entry {
            id,
            family: family.to_owned(),
            stage,
            is_fetched_again: false,
        });
        drop(record);

        let project = project.to_owned();
        store.writer.queue(move |db| {
            db.prepare_cached("DELETE FROM shortenings WHERE project = ? AND at = ?")?
                .execute((&project, dropped))?;
            db.prepare_cached("INSERT OR REPLACE INTO shortenings VALUES (?, ?, ?, ?, 0)")?
                .execute((&project, id, family, stage.key()))?;
            Ok(())
        });
        id
    }

    /// Drops the evidence against a family, so that it is shortened again at once.
    pub fn forget(&self, store: &Store, project: &str, family: &str, stage: Stage) -> anyhow::Result<()> {
        let row = (project.to_owned(), family.to_owned(), stage.key());
        store.writer.store(move |db| {
            let sql = "DELETE FROM shortenings WHERE project = ? AND family = ? AND stage = ?";
            db.execute(sql, row.clone()).map(drop)
        })?;
        self.of(store, project)
            .entries
            .retain(|entry| !entry.is_of(family, stage));
        Ok(())
    }

    pub fn mark_fetched_again(&self, store: &Store, project: &str, id: i64) {
        if let Some(entry) = self.of(store, project).entries.iter_mut().find(|entry| entry.id == id) {
            entry.is_fetched_again = true;
        }
        let project = project.to_owned();
        store.writer.queue(move |db| {
            db.prepare_cached("UPDATE shortenings SET is_fetched_again = 1 WHERE project = ? AND at = ?")?
                .execute((&project, id))?;
            Ok(())
        });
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
