//! The changes that `wolfctl handoff` hands to the daemon: over the socket, or else through the inbox.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::services::Services;
use crate::error::{Error, OrWarn};
use crate::handover::arrivals::{self, WaitingPacket};
use crate::memory::checkpoint::{Checkpoint, Task};
use crate::memory::inbox;
use crate::memory::sessions::{self, SharedSession};
use crate::project::Project;
use crate::receipts::{Operation, Receipt};

/// It holds one of the two changes.
#[derive(Debug, Serialize, Deserialize)]
pub struct HandoffRequest {
    pub checkpoint: Option<CheckpointUpdate>,
    pub import: Option<WaitingPacket>,
    /// Its process asked for no receipts.
    pub is_unseen: bool,
}

/// What `wolfctl handoff checkpoint` states. Without a session, it means the worktree's latest.
#[derive(Debug, Serialize, Deserialize)]
pub struct CheckpointUpdate {
    pub agent: Option<String>,
    pub session: Option<String>,
    pub task: Task,
}

/// Returns once the change is committed, with the checkpoint as it then stands.
pub fn apply(
    services: &Services,
    project: &Project,
    request: HandoffRequest,
    now: Timestamp,
) -> Result<Option<Checkpoint>> {
    let saved = |evidence: &[&str]| Receipt::new(Operation::CheckpointSaved, evidence, now);
    let mut checkpoint = None;
    let receipt = if let Some(update) = request.checkpoint {
        let session = store_checkpoint(services, project, &update, now)?.lock().clone();
        let facts = session.checkpoint.lines().concat();
        checkpoint = Some(session.checkpoint);
        saved(&[&session.id, &facts]).in_session(&session.agent, &session.id)
    } else if let Some(import) = request.import {
        store_import(services, project, &import)?;
        saved(&["import", &import.packet, &import.agent, &import.session])
    } else {
        bail!(Error::usage("the request is empty"));
    };
    if !request.is_unseen {
        services.record_receipt(project, receipt);
    }
    Ok(checkpoint)
}

/// Takes in what a wolfctl that could not reach us left behind. Applying a request twice changes nothing.
pub fn drain_inbox(services: &Services, project: &Project) {
    for (file, request) in inbox::waiting::<HandoffRequest>(project) {
        let applied = apply(services, project, request, Timestamp::now());
        if applied.or_warn("a request in the inbox has to wait").is_some() {
            std::fs::remove_file(file).or_warn("cannot remove a request from the inbox");
        }
    }
}

fn store_checkpoint(
    services: &Services,
    project: &Project,
    update: &CheckpointUpdate,
    now: Timestamp,
) -> Result<SharedSession> {
    // The latest session may have begun since the last commit.
    services.store.writer.commit()?;
    let shared = session_meant_by(services, project, update)?;
    let mut session = shared.lock();
    if let Some(cause) = &session.read_failure {
        bail!(Error::environment(format!(
            "the stored session cannot be read ({cause}), so it was left as it is"
        )));
    }
    session.checkpoint.apply_stated(&update.task);
    session.updated_at = now.as_microsecond();
    drop(session);
    services.store.writer.store(sessions::write(project, &shared))?;
    Ok(shared)
}

fn session_meant_by(services: &Services, project: &Project, update: &CheckpointUpdate) -> Result<SharedSession> {
    let agent = update.agent.as_deref();
    let id = update.session.as_deref();
    let stored = sessions::load(&services.store.read(), project, agent, id).context(Error::environment(
        "the stored session cannot be read, so it was left as it is",
    ))?;
    match (stored, agent, id) {
        (Some(stored), ..) => Ok(services.session(project, &stored.agent, &stored.id)),
        (None, Some(agent), Some(id)) => Ok(services.session(project, agent, id)),
        _ => {
            bail!(Error::usage("no such session has run in this worktree").hint("Name one with --agent and --session"))
        }
    }
}

fn store_import(services: &Services, project: &Project, import: &WaitingPacket) -> Result<()> {
    services.store.writer.store(arrivals::write(project, import))?;
    let statuses = arrivals::statuses(&services.store.read(), project, import.at)?;
    ensure!(statuses.contains_key(&import.packet), "the import did not read back");
    Ok(())
}
