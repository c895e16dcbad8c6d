//! Upkeep that the daemon does for each worktree in use. Due times are wall-clock times, so a job that was
//! missed during sleep runs once on waking.

use std::time::Duration;

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::importing::import_usage;
use super::job_switches;
use super::services::Services;
use super::worktree::Worktree;
use crate::anatomy::live::Extent;
use crate::error::Error;
use crate::memory::{archive, journal, sessions};
use crate::project::{Project, unstaged};
use crate::text::{self, count};

const FIRST_RETRY: SignedDuration = SignedDuration::from_mins(5);
const LOOK_AGAIN_AFTER: SignedDuration = SignedDuration::from_mins(30);
const LONGEST_RESCAN: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Job {
    #[value(alias = "rescan")]
    AnatomyRescan,
    #[value(alias = "archive")]
    MemoryConsolidation,
    #[value(alias = "token-audit", alias = "usage")]
    UsageRefresh,
}

#[derive(Debug, Serialize, Deserialize, ts_rs::TS)]
pub struct JobState {
    pub job: Job,
    /// Whether its own switch and the settings let it run by itself.
    pub enabled: bool,
    /// Its own switch alone.
    #[serde(default)]
    pub is_switched_on: bool,
    /// What else keeps it from running when it is due.
    #[serde(default)]
    pub held_by: Option<Hold>,
    pub every_hours: i64,
    #[ts(as = "Option<String>")]
    pub last_at: Option<Timestamp>,
    /// `None` until the daemon has looked at the worktree.
    #[ts(as = "Option<String>")]
    pub next_at: Option<Timestamp>,
    /// What the last run did, or why it failed.
    pub outcome: Option<String>,
    /// In a row.
    pub failures: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Hold {
    /// A repository that only global hooks serve has no journal.
    Guest,
    /// `cron.enabled` is false.
    Setting,
    /// `enabled` is false.
    Silenced,
    /// By `wolfctl off`.
    Off,
}

impl Job {
    pub const ALL: [Self; 3] = [Self::AnatomyRescan, Self::MemoryConsolidation, Self::UsageRefresh];

    pub fn name(self) -> &'static str {
        match self {
            Self::AnatomyRescan => "anatomy-rescan",
            Self::MemoryConsolidation => "memory-consolidation",
            Self::UsageRefresh => "usage-refresh",
        }
    }

    /// Its name in OpenWolf's manifest.
    fn task_id(self) -> &'static str {
        match self {
            Self::UsageRefresh => "token-audit",
            _ => self.name(),
        }
    }

    fn interval(self) -> SignedDuration {
        match self {
            Self::AnatomyRescan | Self::UsageRefresh => SignedDuration::from_hours(6),
            Self::MemoryConsolidation => SignedDuration::from_hours(24),
        }
    }

    /// A failing job is tried again sooner than usual, less and less often.
    fn wait_after(self, failures: u32) -> SignedDuration {
        match failures.checked_sub(1) {
            None => self.interval(),
            Some(doublings) => self.interval().min(FIRST_RETRY * (1 << doublings.min(10))),
        }
    }

    pub fn enable(self, project: &Project, enabled: bool) -> Result<()> {
        job_switches::set(project, self.task_id(), enabled)
    }

    fn hold(self, project: &Project, is_off: bool) -> Option<Hold> {
        let config = project.config();
        if self == Self::MemoryConsolidation && project.is_guest() {
            Some(Hold::Guest)
        } else if !config.cron.enabled {
            Some(Hold::Setting)
        } else if !config.enabled {
            Some(Hold::Silenced)
        } else {
            is_off.then_some(Hold::Off)
        }
    }

    /// `is_off` is whether a pause is in force for the project.
    pub fn state(self, db: &Connection, project: &Project, is_off: bool) -> Result<JobState> {
        let is_switched_on = !job_switches::is_off(project, self.task_id());
        let held_by = self.hold(project, is_off);
        let mut state = JobState {
            job: self,
            enabled: is_switched_on && !matches!(held_by, Some(Hold::Guest | Hold::Setting)),
            is_switched_on,
            held_by,
            every_hours: self.interval().as_hours(),
            last_at: None,
            next_at: None,
            outcome: None,
            failures: 0,
        };
        let time = |micros: Option<i64>| Timestamp::from_microsecond(micros?).ok();
        db.prepare_cached("SELECT next_at, last_at, outcome, failures FROM jobs WHERE root = ? AND name = ?")?
            .query_row((project.root.to_string_lossy(), self.name()), |row| {
                state.next_at = time(row.get("next_at")?);
                state.last_at = time(row.get("last_at")?);
                state.outcome = row.get("outcome")?;
                state.failures = row.get("failures")?;
                Ok(())
            })
            .optional()?;
        Ok(state)
    }

    /// Runs it now, and sets when it is next due. Nothing piles up.
    pub fn run(self, services: &Services, worktree: &Worktree, now: Timestamp) -> Result<JobState> {
        if self == Self::MemoryConsolidation {
            worktree.project.ensure_memory()?;
        }
        let is_off = services.is_off(&worktree.project, now);
        let mut state = self.state(&services.store.read(), &worktree.project, is_off)?;
        let outcome = match self {
            Self::AnatomyRescan => rescan(worktree),
            Self::MemoryConsolidation => consolidate_memory(services, &worktree.project, now),
            Self::UsageRefresh => import_usage(&services.home).map(|()| "The ledger is up to date.".to_owned()),
        };
        match outcome {
            Ok(done) => {
                state.failures = 0;
                state.outcome = Some(done);
            }
            Err(error) => {
                state.failures = state.failures.saturating_add(1);
                state.outcome = Some(text::clip(&format!("{error:#}"), 300).into_owned());
            }
        }
        state.last_at = Some(now);
        state.next_at = Some(now + self.wait_after(state.failures));
        save(services, &worktree.project, &state)?;
        Ok(state)
    }
}

pub fn run_due(services: &Services, worktree: &Worktree, now: Timestamp) -> Result<()> {
    let project = &worktree.project;
    let is_off = services.is_off(project, now);
    for job in Job::ALL {
        let mut state = job.state(&services.store.read(), project, is_off)?;
        if !state.is_switched_on || state.held_by.is_some() {
            continue;
        }
        let latest_due = now + job.interval();
        if state.next_at.is_some_and(|due| due <= now) {
            if job != Job::MemoryConsolidation || may_change_journal_unasked(project)? {
                job.run(services, worktree, now)?;
            } else {
                state.next_at = Some(now + LOOK_AGAIN_AFTER);
                save(services, project, &state)?;
            }
        } else if state.next_at.is_none_or(|due| due > latest_due) {
            // It is new, or the clock was set back.
            state.next_at = Some(latest_due);
            save(services, project, &state)?;
        }
    }
    Ok(())
}

/// In a clean tree, the change would be all that `git status` shows.
fn may_change_journal_unasked(project: &Project) -> Result<bool> {
    Ok(!journal::is_tracked(project) || unstaged::has_change(project, journal::FILE)?)
}

fn save(services: &Services, project: &Project, state: &JobState) -> Result<()> {
    let root = project.root.to_string_lossy().into_owned();
    let name = state.job.name();
    let next_at = state.next_at.map(Timestamp::as_microsecond);
    let last_at = state.last_at.map(Timestamp::as_microsecond);
    let outcome = state.outcome.clone();
    let failures = state.failures;
    services.store.writer.store(move |db| {
        let row = params![root, name, next_at, last_at, outcome, failures];
        db.execute("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?)", row)?;
        Ok(())
    })
}

fn rescan(worktree: &Worktree) -> Result<String> {
    worktree.index.mark(&worktree.project.root);
    match worktree.index.refresh(Extent::Links, LONGEST_RESCAN) {
        Some(problem) => bail!(Error::environment(problem)),
        None => Ok("The index is fresh.".to_owned()),
    }
}

/// Writes what sessions still owe the journal, then archives its old part.
fn consolidate_memory(services: &Services, project: &Project, now: Timestamp) -> Result<String> {
    if project.is_mid_operation() {
        bail!(Error::environment(
            "git is in the middle of a merge, rebase or the like"
        ));
    }
    let db = crate::store::snapshot(&services.home)?;
    for stored in sessions::since(&db, project, 0)? {
        if !stored.unwritten.is_empty() {
            let session = services.session(project, &stored.agent, &stored.id);
            journal::flush(project, &session)?;
            sessions::save(&services.store, project, &session);
        }
    }
    let after_days = project.config().memory.consolidation_after_days;
    let archived = archive::archive(project, &db, after_days, now, false)?;
    if let Some(receipt) = archive::receipt(&archived, now) {
        services.record_receipt(project, receipt);
    }
    Ok(format!("Archived {}.", count(archived.len(), "session")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_job_waits_longer_each_time_but_never_past_its_interval() {
        let minutes = [0, 1, 2, 3, 8, u32::MAX].map(|failures| Job::AnatomyRescan.wait_after(failures).as_mins());
        assert_eq!(minutes, [360, 5, 10, 20, 360, 360]);
    }
}
