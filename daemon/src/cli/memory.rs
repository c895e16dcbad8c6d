//! `wolfctl memory` and `wolfctl cron`.

use std::process::ExitCode;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;

use super::{Invocation, output, rule};
use crate::app::jobs::{Job, JobState};
use crate::app::reports::Request;
use crate::app::reports::rules::short_id;
use crate::memory::journal::{self, Row};
use crate::memory::{archive, checked};
use crate::text::count;
use crate::{harness, store};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a line to a session's block in .wolf/memory.md
    #[command(
        after_help = "Example:\n  wolfctl memory log --summary 'Split bills by weight' --files src/split.ts --outcome 'tests pass'"
    )]
    Log {
        /// What was done
        #[arg(long, required_unless_present = "words")]
        summary: Option<String>,
        /// The summary, without its flag
        #[arg(conflicts_with = "summary")]
        words: Vec<String>,
        /// [default: the calling agent's session, else the latest]
        #[arg(long)]
        session: Option<String>,
        /// The files that it touched
        #[arg(long, default_value = "")]
        files: String,
        /// How it ended
        #[arg(long, default_value = "")]
        outcome: String,
    },
    /// Move old blocks of .wolf/memory.md to .wolf/archive/
    Archive(Archive),
    /// Put an archived block back
    Restore {
        /// The id, or its start
        id: String,
    },
    /// Exchange rules with Claude's auto-memory now
    Sync,
    /// The same as `rule review`
    Review,
    /// The same as `rule approve`
    Approve {
        /// The id, or its start
        id: String,
        /// The name to record
        #[arg(long, env = "USER", hide_env = true, default_value = "", hide_default_value = true)]
        reviewer: String,
        /// Accepted for OpenWolf's sake; rules.store in settings.json names the store
        #[arg(long, hide = true)]
        store: Option<String>,
    },
    /// The same as `rule revoke`; without an id, for every rule
    Revoke {
        /// The id, or its start
        id: Option<String>,
        #[arg(long, hide = true)]
        reviewer: Option<String>,
        #[arg(long, hide = true)]
        store: Option<String>,
    },
}

#[derive(clap::Args)]
pub struct Archive {
    /// Keep blocks newer than this [default: memory.consolidation_after_days]
    #[arg(long)]
    days: Option<u16>,
    /// Say what would move, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Subcommand)]
pub enum Cron {
    /// Show each job's last and next run
    List,
    /// Run a job now; exit 1 if it fails
    #[command(alias = "retry", after_help = "Example:\n  wolfctl cron run anatomy-rescan")]
    Run { job: Job },
    /// Let a job run when it is due
    Enable { job: Job },
    /// Keep a job from running by itself
    Disable { job: Job },
}

pub fn run(invocation: &Invocation, command: Command) -> Result<()> {
    let (project, now) = (&invocation.project()?, Timestamp::now());
    invocation.sync(false);
    match command {
        Command::Log {
            summary,
            words,
            session,
            files,
            outcome,
        } => {
            let action = checked("the summary", &summary.unwrap_or_else(|| words.join(" ")))?.to_owned();
            checked("the line", &format!("{action}{files}{outcome}"))?;
            let named = session.or_else(harness::calling_session);
            let session = crate::app::reports::journal::session_for_line(&invocation.home, project, named, now)?;
            let row = Row {
                at: now.as_microsecond(),
                action,
                files,
                outcome,
                tokens: 0,
            };
            journal::append(project, &session, &[row])?;
            invocation.show(&json!({ "session": session }), |_| {
                format!("Logged in {}", journal::FILE)
            })
        }
        Command::Archive(Archive { days, dry_run }) => {
            let days = days.unwrap_or(project.config().memory.consolidation_after_days);
            let moved = archive::archive(project, &store::snapshot(&invocation.home)?, days, now, dry_run)?;
            archive::receipt(&moved, now)
                .filter(|_| !dry_run)
                .into_iter()
                .for_each(|receipt| invocation.tell_done(receipt));
            invocation.show(&json!({ "dry_run": dry_run, "archived": moved }), |_| {
                let lines: String = moved
                    .iter()
                    .map(|block| format!("{}  {}\n", short_id(&block.id), block.heading))
                    .collect();
                format!(
                    "{lines}{} {}.",
                    if dry_run { "Would archive" } else { "Archived" },
                    count(moved.len(), "session")
                )
            })
        }
        Command::Review => rule::run(invocation, rule::Command::Review),
        Command::Approve { id, reviewer, .. } => rule::run(
            invocation,
            rule::Command::Approve {
                id,
                block: false,
                reviewer,
            },
        ),
        Command::Revoke { id, .. } => {
            let approved = || {
                anyhow::Ok(
                    crate::app::reports::rules::review(&invocation.home, project)
                        .approvals()?
                        .into_keys()
                        .collect(),
                )
            };
            let ids: Vec<String> = id.map_or_else(approved, |id| Ok(vec![id]))?;
            anyhow::ensure!(!ids.is_empty(), "no rule is approved");
            ids.into_iter()
                .try_for_each(|id| rule::run(invocation, rule::Command::Revoke { id }))
        }
        Command::Restore { id } => invocation.show(&archive::restore(project, &id)?, |block| {
            format!("Restored {}", block.heading)
        }),
        Command::Sync => invocation.show(&invocation.sync_native(project)?, |synced| {
            let [out, taken, waiting] = [
                (synced.exported, "reviewed rule"),
                (synced.accepted, "topic"),
                (synced.candidates, "topic"),
            ]
            .map(|(number, noun)| count(number, noun));
            format!("{out} in Claude's auto-memory; {taken} taken in; {waiting} waiting in `wolfctl rule review`.")
        }),
    }
}

pub fn maintain(invocation: &Invocation, dry_run: bool) -> Result<()> {
    if !dry_run {
        eprintln!(
            "{}",
            super::code::describe(&invocation.scan_all(&invocation.project()?)?)
        );
        invocation.ask(&Request::Tidy, true);
    }
    run(invocation, Command::Archive(Archive { days: None, dry_run }))
}

pub fn cron(invocation: &Invocation, command: Cron) -> Result<ExitCode> {
    let project = invocation.project()?;
    let states: Vec<JobState> = match command {
        Cron::Run { job } => vec![invocation.require(&Request::RunJob { job })?],
        Cron::Enable { job } | Cron::Disable { job } => {
            job.enable(&project, matches!(command, Cron::Enable { .. }))?;
            vec![job.state(&store::snapshot(&invocation.home)?, &project)?]
        }
        Cron::List => {
            invocation.sync_or_warn();
            let db = store::snapshot(&invocation.home)?;
            Job::ALL
                .iter()
                .map(|job| job.state(&db, &project))
                .collect::<Result<_>>()?
        }
    };
    let row = |state: &JobState| {
        let next = state.next_at.filter(|_| state.enabled).map_or_else(
            || if state.enabled { "-" } else { "disabled" }.to_owned(),
            output::local_time,
        );
        let outcome = format!(
            "{}{}",
            if state.failures > 0 { "Failed: " } else { "" },
            state.outcome.as_deref().unwrap_or_default()
        );
        [
            state.job.name().to_owned(),
            format!("{} h", state.every_hours),
            state.last_at.map_or_else(|| "never".to_owned(), output::ago),
            next,
            outcome,
        ]
    };
    invocation.show(&json!({ "jobs": states }), |_| {
        output::table(["Job", "Every", "Last", "Next", "Outcome"], 5, states.iter().map(row))
    })?;
    Ok(ExitCode::from(u8::from(
        matches!(command, Cron::Run { .. }) && states[0].failures > 0,
    )))
}
