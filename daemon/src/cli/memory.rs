//! `wolfctl memory` and `wolfctl maintenance`.

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;

use super::invocation::Invocation;
use super::{code, native, rule};
use crate::app::reports::journal::{self, Logged};
use crate::app::reports::rules::short_id;
use crate::app::requests::Request;
use crate::harness;
use crate::memory::archive;
use crate::memory::journal::FILE as JOURNAL;
use crate::memory::native::Synced;
use crate::project::Project;
use crate::text::count;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a line to a session's block in .wolf/memory.md
    #[command(
        after_help = "Example:\n  wolfctl memory log --summary 'Split bills by weight' --files src/split.ts --outcome 'tests pass'"
    )]
    Log(Line),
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
pub struct Line {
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

pub fn run(invocation: &Invocation, command: Command) -> Result<()> {
    let project = &invocation.project()?;
    invocation.sync(false);
    match command {
        Command::Log(line) => log(invocation, project, line),
        Command::Archive(options) => archive(invocation, project, options),
        Command::Restore { id } => {
            let block = archive::restore(project, &id)?;
            invocation.show(&block, |block| format!("Restored {}", block.heading))
        }
        Command::Sync if harness::native_memory(project).is_none() => {
            invocation.show(&Synced::default(), |_| native::OUT_OF_REACH.to_owned())
        }
        Command::Sync => invocation.show(&native::sync(invocation, project)?, synced_as_text),
        Command::Review => rule::review(invocation, project),
        Command::Approve { id, reviewer, .. } => {
            let approval = rule::Approval {
                id,
                block: false,
                reviewer,
            };
            rule::approve(invocation, project, &approval)
        }
        Command::Revoke { id: Some(id), .. } => rule::revoke(invocation, project, &id),
        Command::Revoke { id: None, .. } => rule::revoke_all(invocation, project),
    }
}

pub fn maintain(invocation: &Invocation, dry_run: bool) -> Result<()> {
    if !dry_run {
        let scanned = invocation.scan_all(&invocation.project()?)?;
        eprintln!("{}", code::describe(&scanned));
        invocation.ask(&Request::Tidy, true);
    }
    run(invocation, Command::Archive(Archive { days: None, dry_run }))
}

fn log(invocation: &Invocation, project: &Project, line: Line) -> Result<()> {
    let summary = line.summary.unwrap_or_else(|| line.words.join(" "));
    let typed = journal::Line {
        summary: &summary,
        files: &line.files,
        outcome: &line.outcome,
    };
    let named = line.session.or_else(harness::calling_session);
    let Logged { session, remark } = journal::log(&invocation.home, project, named, typed)?;
    invocation.show(&json!({ "session": session }), |_| {
        format!("Logged in {JOURNAL}{remark}")
    })
}

fn archive(invocation: &Invocation, project: &Project, Archive { days, dry_run }: Archive) -> Result<()> {
    let now = Timestamp::now();
    let moved = journal::archive(&invocation.home, project, days, now, dry_run)?;
    if !dry_run && let Some(receipt) = archive::receipt(&moved, now) {
        invocation.tell_done(receipt);
    }
    let mut text = String::new();
    for block in &moved {
        text += &format!("{}  {}\n", short_id(&block.id), block.heading);
    }
    let verb = if dry_run { "Would archive" } else { "Archived" };
    text += &format!("{verb} {}.", count(moved.len(), "session"));
    invocation.show(&json!({ "dry_run": dry_run, "archived": moved }), |_| text)
}

fn synced_as_text(synced: &Synced) -> String {
    format!(
        "{} in Claude's auto-memory; {} taken in; {} waiting in `wolfctl rule review`.",
        count(synced.exported, "reviewed rule"),
        count(synced.accepted, "topic"),
        count(synced.candidates, "topic")
    )
}
