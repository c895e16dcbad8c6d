//! Packets, which carry a session to another agent: making, listing, checking and taking them in.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wolf_protocol::Home;

use super::sessions;
use crate::error::Error;
use crate::handover::Source;
use crate::handover::arrivals::{self, WaitingPacket};
use crate::handover::packet::Packet;
use crate::memory::checkpoint::Checkpoint;
use crate::project::Project;
use crate::receipts::{Operation, Receipt};
use crate::{harness, store};

/// As a limit on a packet's text: a person is shown all of it.
const WHOLE: Option<usize> = Some(usize::MAX);

pub fn ensure_can_receive(agent: &str) -> Result<()> {
    let hooked = harness::hooked_agents();
    if !hooked.contains(&agent) {
        let agents = hooked.join(", ");
        return Err(Error::usage(format!("hand over to one of {agents}")).into());
    }
    Ok(())
}

/// Nothing is written.
pub fn pack(home: &Home, project: &Project, source: &Source, to: &str, budget: usize) -> Result<Packet> {
    let mut story = sessions::story(project, source)?;
    let mut checkpoint = std::mem::take(&mut story.checkpoint);
    if let Some(stored) = sessions::stored_checkpoint(home, project, source)? {
        lay_over(&mut checkpoint, stored);
    }
    Packet::of(project, source, checkpoint, story, to, budget, Timestamp::now())
}

/// What the hooks saw and the agent stated has the last word over what is read from the log.
fn lay_over(from_log: &mut Checkpoint, stored: Checkpoint) {
    from_log.apply_stated(&stored.task);
    for path in &stored.files_modified {
        from_log.on_edit(path);
    }
    from_log.last_failure = stored.last_failure;
    if !stored.latest_request.is_empty() {
        from_log.latest_request = stored.latest_request;
    }
}

/// The text of a packet that has no id yet.
pub fn preview(packet: &Packet) -> String {
    packet.text("ID", &[], WHOLE)
}

pub fn export_receipt(id: &str) -> Receipt {
    Receipt::new(Operation::CheckpointSaved, &["export", id], Timestamp::now())
}

#[derive(Serialize)]
pub struct Inspected {
    pub id: String,
    /// What has changed in the repository since the export.
    pub drift: Vec<String>,
    pub packet: Packet,
}

impl Inspected {
    pub fn text(&self) -> String {
        self.packet.text(&self.id, &self.drift, WHOLE)
    }
}

/// `id` may be only the start of one.
pub fn inspect(project: &Project, id: &str) -> Result<Inspected> {
    let (id, packet) = Packet::load(project, id)?;
    let drift = packet.drift(project)?;
    Ok(Inspected { id, drift, packet })
}

/// Which packet is to go to whom.
pub struct Import<'a> {
    pub id: &'a str,
    /// By default the agent that it was exported for.
    pub agent: Option<&'a str>,
    /// By default that agent's next new session.
    pub session: Option<&'a str>,
    pub allow_drift: bool,
}

pub struct CheckedImport {
    /// What the daemon has to keep until the session comes.
    pub arrival: WaitingPacket,
    /// The drift that was allowed.
    pub drift: Vec<String>,
}

pub fn check_import(project: &Project, import: &Import) -> Result<CheckedImport> {
    let Inspected { id, drift, packet } = inspect(project, import.id)?;
    if !drift.is_empty() && !import.allow_drift {
        let refusal = Error::usage(format!("since the export, {}", drift.join(" and ")));
        return Err(refusal.hint("Export again, or pass --allow-drift").into());
    }
    let checkpoint = packet.checkpoint();
    let arrival = WaitingPacket {
        agent: import.agent.unwrap_or(&packet.to).to_owned(),
        session: import.session.unwrap_or_default().to_owned(),
        at: Timestamp::now().as_microsecond(),
        text: packet.text(&id, &drift, None),
        task: checkpoint.task,
        files_modified: checkpoint.files_modified,
        packet: id,
    };
    Ok(CheckedImport { arrival, drift })
}

/// For each packet that waits for a session, that session's agent.
pub fn waiting(home: &Home, project: &Project, now: Timestamp) -> Result<Vec<String>> {
    Ok(arrivals::all_waiting(
        &store::snapshot(home)?,
        project,
        now.as_microsecond(),
    )?)
}

#[derive(Default, Serialize, ts_rs::TS)]
pub struct PacketView {
    pub id: String,
    pub from: String,
    pub to: String,
    pub created_at: String,
    pub objective: String,
    /// Why it cannot be imported.
    pub problem: Option<String>,
}

/// The latest first.
pub fn all(project: &Project) -> Vec<PacketView> {
    let mut views: Vec<PacketView> = Packet::ids(project).into_iter().map(|id| view(project, id)).collect();
    views.sort_by(|a, b| b.created_at.cmp(&a.created_at));
    views
}

fn view(project: &Project, id: String) -> PacketView {
    match Packet::load(project, &id) {
        Ok((_, packet)) => PacketView {
            id,
            objective: packet.checkpoint().task.objective,
            from: packet.from,
            to: packet.to,
            created_at: packet.created_at,
            problem: None,
        },
        Err(error) => PacketView {
            id,
            problem: Some(format!("{error:#}")),
            ..PacketView::default()
        },
    }
}
