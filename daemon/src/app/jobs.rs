//! Upkeep that the daemon does for each worktree in use. Due times are wall-clock times, so a job that was
//! missed during sleep runs once on waking.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use crate::app::{Engine, Worktree};
use crate::memory::{archive, journal, sessions};
use crate::project::Project;
use crate::text::json;
use crate::text::{self, count};

/// OpenWolf's. Only each task's `enabled` is read.
const MANIFEST: &str = ".wolf/cron-manifest.json";
const FIRST_RETRY: SignedDuration = SignedDuration::from_mins(5);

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
    pub enabled: bool,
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

impl Job {
    pub const ALL: [Self; 3] = [Self::AnatomyRescan, Self::MemoryConsolidation, Self::UsageRefresh];

    pub fn name(self) -> &'static str {
        ["anatomy-rescan", "memory-consolidation", "usage-refresh"][self as usize]
    }

    fn interval(self) -> SignedDuration {
        SignedDuration::from_hours([6, 24, 6][self as usize])
    }

    fn task_id(self) -> &'static str {
        if self == Self::UsageRefresh {
            "token-audit"
        } else {
            self.name()
        }
    }

    fn is_enabled(self, project: &Project) -> bool {
        let manifest = project
            .read(MANIFEST)
            .ok()
            .flatten()
            .and_then(|text| json::parse(&text).ok())
            .unwrap_or_default();
        let is_off =
            json::items(&manifest["tasks"]).any(|task| task["id"] == self.task_id() && task["enabled"] == false);
        project.config().cron.enabled && !is_off
    }

    pub fn enable(self, project: &Project, enabled: bool) -> Result<()> {
        project.edit(MANIFEST, "{ \"version\": 1 }\n", |text| {
            let edited = json::edit(text, |manifest| {
                let tasks = manifest.array_value_or_set("tasks");
                let own = tasks
                    .elements()
                    .into_iter()
                    .find(|task| task.to_serde_value().is_some_and(|task| task["id"] == self.task_id()));
                match own.and_then(|task| task.as_object()) {
                    Some(task) => json::set(&task, "enabled", &enabled.into()),
                    None => drop(tasks.append(json::input(
                        &serde_json::json!({ "id": self.task_id(), "enabled": enabled }),
                    ))),
                }
                Ok(())
            });
            Ok((edited?, ()))
        })
    }

    pub fn state(self, db: &Connection, project: &Project) -> Result<JobState> {
        let sql = "SELECT next_at, last_at, outcome, failures FROM jobs WHERE root = ? AND name = ?";
        let row = db
            .prepare_cached(sql)?
            .query_row((project.root.to_string_lossy(), self.name()), |row| row.try_into())
            .optional()?;
        let (next_at, last_at, outcome, failures): (Option<i64>, Option<i64>, _, _) = row.unwrap_or_default();
        let time = |micros: Option<i64>| Timestamp::from_microsecond(micros?).ok();
        Ok(JobState {
            job: self,
            enabled: self.is_enabled(project),
            every_hours: self.interval().as_hours(),
            last_at: time(last_at),
            next_at: time(next_at),
            outcome,
            failures,
        })
    }

    fn work(self, engine: &Engine, worktree: &Arc<Worktree>, now: Timestamp) -> Result<String> {
        let project = &worktree.project;
        match self {
            Self::AnatomyRescan => {
                worktree.index.mark(&project.root);
                worktree
                    .index
                    .refresh(Duration::from_secs(3600))
                    .map_or(Ok("The index is fresh.".to_owned()), |problem| bail!(problem))
            }
            Self::UsageRefresh => import_usage(&engine.home).map(|()| "The ledger is up to date.".to_owned()),
            Self::MemoryConsolidation if project.is_mid_operation() => {
                bail!("git is in the middle of a merge, rebase or the like")
            }
            Self::MemoryConsolidation => {
                let db = crate::store::snapshot(&engine.home)?;
                for behind in sessions::since(&db, project, 0)?
                    .iter()
                    .filter(|session| !session.unwritten.is_empty())
                {
                    let session = engine.sessions.of(&engine.store, project, &behind.agent, &behind.id);
                    journal::flush(project, &session).map(|()| sessions::save(&engine.store, project, &session))?;
                }
                let archived = archive::archive(
                    project,
                    &db,
                    project.config().memory.consolidation_after_days,
                    now,
                    false,
                )?;
                archive::receipt(&archived, now)
                    .into_iter()
                    .for_each(|receipt| engine.record_receipt(project, receipt));
                Ok(format!("Archived {}.", count(archived.len(), "session")))
            }
        }
    }

    /// A failing job is tried again sooner than usual, less and less often. Nothing piles up.
    pub fn run(self, engine: &Engine, worktree: &Arc<Worktree>, now: Timestamp) -> Result<JobState> {
        let before = self.state(&engine.store.read(), &worktree.project)?;
        let (failures, outcome) = match self.work(engine, worktree, now) {
            Ok(done) => (0, done),
            Err(error) => (
                before.failures.saturating_add(1),
                text::clip(&format!("{error:#}"), 300).into_owned(),
            ),
        };
        let wait = if failures == 0 {
            self.interval()
        } else {
            self.interval().min(FIRST_RETRY * (1 << (failures - 1).min(10)))
        };
        let state = JobState {
            last_at: Some(now),
            next_at: Some(now + wait),
            outcome: Some(outcome),
            failures,
            ..before
        };
        save(engine, &worktree.project, &state)?;
        Ok(state)
    }
}

fn save(engine: &Engine, project: &Project, state: &JobState) -> Result<()> {
    let [next, last] = [state.next_at, state.last_at].map(|time| time.map(Timestamp::as_microsecond));
    let (root, name, outcome, failures) = (
        project.root.to_string_lossy().into_owned(),
        state.job.name(),
        state.outcome.clone(),
        state.failures,
    );
    let sql = "INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?)";
    engine.store.writer.queue(move |db| {
        db.execute(sql, params![root, name, next, last, outcome, failures])
            .map(drop)
    });
    engine.store.writer.commit()
}

pub fn run_due(engine: &Engine, worktree: &Arc<Worktree>, now: Timestamp) -> Result<()> {
    let config = worktree.project.config();
    for job in Job::ALL.into_iter().filter(|_| config.enabled) {
        let state = job.state(&engine.store.read(), &worktree.project)?;
        match state.next_at {
            _ if !state.enabled => {}
            Some(due) if due <= now => drop(job.run(engine, worktree, now)?),
            Some(due) if due <= now + job.interval() => {}
            // It is new, or the clock was set back.
            _ => save(
                engine,
                &worktree.project,
                &JobState {
                    next_at: Some(now + job.interval()),
                    ..state
                },
            )?,
        }
    }
    Ok(())
}

/// In a child, so that its memory goes back to the system.
pub fn import_usage(home: &Home) -> Result<()> {
    let output = crate::platform::wolfd()?
        .arg("--import")
        .env("WOLF_HOME", home.dir())
        .stdin(Stdio::null())
        .output()?;
    ensure!(
        output.status.success(),
        "{} ({})",
        String::from_utf8_lossy(&output.stderr).trim(),
        output.status
    );
    Ok(())
}
