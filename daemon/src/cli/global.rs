//! `wolfctl init --global` and `wolfctl uninstall --global`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::invocation::Invocation;
use super::{changes, switch};
use crate::app::reports::{DaemonInfo, projects};
use crate::app::requests::Request;
use crate::harness::Agent;
use crate::install::global::{self, Registered, Served};
use crate::install::outcome::Outcome;
use crate::records::health;
use crate::store;

const WHAT_IT_GIVES: &str = "Every git repository now gets the governor, the index and the ledger, and its files stay \
                             as they are. `wolfctl init` in a repository adds its memory: rules, fixes and handover.";

pub fn init(invocation: &Invocation, agents: &[Agent], dry_run: bool) -> Result<()> {
    let mut served = Vec::new();
    if !dry_run {
        start_a_daemon_that_knows_guests(&in_no_project(invocation)).context("no hooks were installed")?;
        served = served_worktrees(invocation)?;
    }
    let Registered {
        mut outcome,
        agents,
        next_steps,
    } = global::register(&invocation.home, agents, &served, dry_run)?;
    outcome.notes.extend(switch::reminder(invocation));
    let mut conclusion = format!("Registered for {}. {WHAT_IT_GIVES}", agents.join(", "));
    for step in next_steps {
        conclusion += &format!("\n\n{step}");
    }
    invocation.show(&outcome, |outcome| changes::describe(outcome, &conclusion))
}

/// A request opens the project that it is made in, and this folder may be a stranger's.
fn in_no_project(invocation: &Invocation) -> Invocation {
    invocation.at(PathBuf::new())
}

/// One of an earlier release would take every `.wolf/` for the user's own.
fn start_a_daemon_that_knows_guests(invocation: &Invocation) -> Result<()> {
    invocation.start_daemon()?;
    if invocation.require::<DaemonInfo>(&Request::ExpectGuests).is_err() {
        invocation.stop_daemon()?;
        invocation.start_daemon()?;
    }
    Ok(())
}

fn served_worktrees(invocation: &Invocation) -> Result<Vec<Served>> {
    in_no_project(invocation).sync(false);
    let db = store::snapshot(&invocation.home)?;
    let mut served = Vec::new();
    for known in projects::recorded(&invocation.home)? {
        served.push(Served {
            has_events: !health::hooks(&db, &known.project)?.is_empty(),
            root: known.root,
        });
    }
    Ok(served)
}

/// What was done, and that in words.
pub fn uninstall(invocation: &Invocation, dry_run: bool) -> Result<(Outcome, String)> {
    let was_registered = global::is_registered(&invocation.home);
    // They only say where saved output may be, so a database that cannot be read holds nothing up.
    let served = served_worktrees(invocation).unwrap_or_default();
    let outcome = global::unregister(&invocation.home, &served, dry_run)?;
    let conclusion = if was_registered || !outcome.changes.is_empty() {
        "Your own settings register no wolfd hooks now. Enrolled projects keep theirs."
    } else {
        "Your own settings register no wolfd hooks."
    };
    let text = changes::describe(&outcome, conclusion);
    Ok((outcome, text))
}

/// What was done, and that in words.
pub fn renew(invocation: &Invocation, dry_run: bool) -> Result<(Outcome, String)> {
    let outcome = global::renew(&invocation.home, dry_run)?;
    let text = format!("Your own settings\n{}", changes::describe(&outcome, "Up to date."));
    Ok((outcome, text))
}
