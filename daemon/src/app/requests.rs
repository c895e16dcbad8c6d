//! What the daemon does for wolfctl. A request runs on a thread of its own, after the events that came before it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wolf_protocol::Envelope;

use super::application::App;
use super::exit::Exit;
use super::handoffs::{self, HandoffRequest};
use super::jobs::Job;
use super::mailbox::STUCK_AFTER;
use super::reports::DaemonInfo;
use super::worktree::Worktree;
use super::{replay, retention};
use crate::anatomy::live::Extent;
use crate::error::{self, Error};
use crate::handover::arrivals;
use crate::install::takeover;
use crate::memory::buglog::Bug;
use crate::platform::consent;
use crate::receipts::Receipt;
use crate::syntax::Script;
use crate::text::count;

/// Less than wolfctl waits for an answer.
const REFRESH_PATIENCE: Duration = Duration::from_secs(7);

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum Request {
    /// Replay the spill and commit everything that has arrived.
    Sync,
    /// Bring the index of the caller's worktree up to date, as far as a search needs it.
    Refresh,
    /// The same, with all that depends on the imports between files.
    Link,
    /// What only the daemon knows to be wrong in the caller's worktree.
    Inspect,
    RunJob {
        job: Job,
    },
    #[serde(rename = "take")]
    Handoff(Box<HandoffRequest>),
    /// wolfctl completed an operation by itself.
    Done {
        receipt: Receipt,
    },
    /// Serve the dashboard, and say on which port.
    Dashboard,
    /// Take in what OpenWolf recorded in the caller's worktree.
    Inherit,
    /// Forget what is past its limit now, and not at the end of the day.
    Tidy,
    CancelHandovers,
    /// Parse a shell line. Only the daemon holds the grammar.
    ReadCommand {
        line: String,
    },
    ReadPowerShell {
        line: String,
    },
    /// Stop recalling a fix that only other branches or worktrees hold.
    ForgetFix {
        bug: Box<Bug>,
    },
    /// A request of its own, so that an earlier daemon refuses it and does not withdraw them all.
    CancelHandover {
        packet: String,
    },
    /// Start reading the agents' logs, and do not wait for that.
    ImportUsage,
    /// The person's settings or pauses have changed, and have to hold for the next event.
    Reload,
    /// It does nothing, but a daemon from before global hooks refuses it.
    ExpectGuests,
    Stop,
}

/// The reply is a `Result` as JSON. The dashboard is a way in, so the server says how it is opened.
pub fn answer(app: &App, envelope: &Envelope, open_dashboard: impl FnOnce() -> Result<u16>) -> Vec<u8> {
    let _entered = tracing::info_span!("request", folder = envelope.cwd).entered();
    let outcome = match app
        .services
        .panics
        .shield("A request", || serve(app, envelope, open_dashboard))
    {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) => {
            if error::kind_of(&error) != error::Kind::Usage {
                tracing::warn!("a request failed: {error:#}");
            }
            Err(format!("{error:#}"))
        }
        Err(panic) => Err(panic),
    };
    json!(outcome).to_string().into_bytes()
}

fn serve(app: &App, envelope: &Envelope, open_dashboard: impl FnOnce() -> Result<u16>) -> Result<Value> {
    let request: Request = serde_json::from_slice(&envelope.payload).context(Error::usage(
        "the running daemon does not know this request; run `wolfctl daemon restart`",
    ))?;
    let services = &*app.services;
    services.learn_log_folders(envelope);
    let cwd = Path::new(&envelope.cwd);
    let worktree = || {
        app.worktree(cwd).with_context(|| match consent::lacking_for(cwd) {
            Some(advice) => Error::environment(advice),
            None => Error::usage("this folder is not in an enrolled project"),
        })
    };
    let now = Timestamp::now();

    let mut problems = Vec::new();
    match request {
        Request::Sync => problems = sync(app, cwd),
        Request::Refresh => problems.extend(worktree()?.index.refresh(Extent::Files, REFRESH_PATIENCE)),
        Request::Link => problems.extend(worktree()?.index.refresh(Extent::Links, REFRESH_PATIENCE)),
        Request::Inspect => problems = inspect(app, &worktree()?),
        Request::Done { receipt } => services.record_receipt(&worktree()?.project, receipt),
        Request::ForgetFix { bug } => worktree()?.forget_fix(&services.store, &bug)?,
        Request::CancelHandovers => {
            arrivals::cancel(&services.store, &worktree()?.project, None, now.as_microsecond())?
        }
        Request::CancelHandover { packet } => {
            arrivals::cancel(
                &services.store,
                &worktree()?.project,
                Some(packet),
                now.as_microsecond(),
            )?;
        }
        Request::ImportUsage => services.importing.at_once(),
        Request::Reload => app.personal_watch.reload(),
        Request::ExpectGuests => {}
        Request::Stop => services.exit.make(Exit::Stop),
        Request::Tidy => {
            app.catch_up();
            retention::apply(services, now);
            services.store.writer.commit()?;
        }
        Request::RunJob { job } => return Ok(json!(job.run(services, worktree()?.as_ref(), now)?)),
        Request::Handoff(request) => return Ok(json!(handoffs::apply(services, &worktree()?.project, *request, now)?)),
        Request::ReadCommand { line } => return Ok(json!(Script::of_bash(&line).steps())),
        Request::ReadPowerShell { line } => return Ok(json!(Script::of_powershell(&line).steps())),
        Request::Dashboard => return Ok(json!(open_dashboard()?)),
        Request::Inherit => {
            let project = &worktree()?.project;
            let taken = takeover::records::take_in(&services.home, &services.store, &services.receipts, project)?;
            return Ok(json!(taken));
        }
    }
    Ok(json!(DaemonInfo::own(problems)))
}

/// Returns the daemon's problems.
fn sync(app: &App, cwd: &Path) -> Vec<String> {
    let services = &*app.services;
    // The caller's worktree is waited for first, so that the replay does not find it busy.
    let own = app.worktree(cwd);
    app.catch_up();
    replay::replay(app);
    if let Some(worktree) = &own {
        handoffs::drain_inbox(services, &worktree.project);
        worktree.fixes(&services.store);
        worktree.lessons.recount();
        worktree.chores.finish();
    }
    for worktree in services.open_worktrees() {
        worktree.chores.finish_within(STUCK_AFTER);
    }
    // The second commit stores what followed from the first. A failure is among the problems.
    if services.store.writer.commit().is_ok() {
        let _ = services.store.writer.commit();
    }
    let mut problems = services.problems();
    problems.extend(consent::lacking_for(cwd));
    problems
}

fn inspect(app: &App, worktree: &Arc<Worktree>) -> Vec<String> {
    let mut problems = worktree.problems();
    let stalled = app.services.stalled_clients.load(Ordering::Relaxed);
    if stalled > 0 {
        let clients = count(stalled, "client");
        problems.push(format!(
            "{clients} connected and stalled. That holds nobody up, and ends after 30 s."
        ));
    }
    if !app.has_caught_up(&worktree.project.root) {
        let problem = "Events of this worktree are waiting, so this may be stale. Its files or its git may be slow.";
        problems.push(problem.to_owned());
    }
    problems
}
