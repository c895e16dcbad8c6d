//! Packets, which carry a session to another agent: making, listing, checking and taking them in.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wolf_protocol::Home;

use super::sessions;
use crate::error::Error;
use crate::handover::Source;
use crate::handover::arrivals::{self, PacketStatus, WaitingPacket};
use crate::handover::packet::{Contents, Packet};
use crate::memory::by_id;
use crate::memory::checkpoint::Checkpoint;
use crate::project::Project;
use crate::project::changes::Changes;
use crate::receipts::{Operation, Receipt};
use crate::{harness, store, text};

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
    let stored = sessions::stored(home, project, source)?;
    let began_at = stored.as_ref().and_then(|session| session.began_at);
    if let Some(session) = stored {
        lay_over(&mut checkpoint, session.checkpoint);
    }
    let changes = match project.git {
        Some(_) => Changes::of(&project.root, began_at, &checkpoint.files_modified)?,
        None => None,
    };
    let contents = Contents {
        checkpoint,
        changes,
        story,
    };
    Packet::of(project, source, contents, to, budget, Timestamp::now())
}

/// What the hooks saw and the agent stated has the last word over what is read from the log. But some agents'
/// to-dos are stored only at a turn's end, so the log has the later list.
fn lay_over(from_log: &mut Checkpoint, stored: Checkpoint) {
    from_log.apply_stated(&stored.task);
    for path in &stored.files_modified {
        from_log.on_edit(path);
    }
    from_log.last_failure = stored.last_failure;
    from_log.earlier_failures = stored.earlier_failures;
    for request in stored.requests {
        from_log.add_request(request);
    }
    if !stored.latest_request.is_empty() {
        from_log.latest_request = stored.latest_request;
    }
    if from_log.todos.is_empty() {
        from_log.todos = stored.todos;
    }
}

/// Exactly what the receiving session is told, if nothing changes before the import.
pub fn preview(packet: &Packet) -> String {
    packet.text(&[])
}

pub fn short_id(packet: &str) -> String {
    packet.chars().take(12).collect()
}

pub fn export_receipt(id: &str) -> Receipt {
    Receipt::new(Operation::CheckpointSaved, &["export", id], Timestamp::now())
}

#[derive(Serialize)]
pub struct Inspected {
    pub id: String,
    /// What has changed in the repository since the export.
    pub drift: Vec<String>,
    /// What a session would be told, if the packet were imported now.
    pub text: String,
    pub packet: Packet,
}

/// `id` may be only the start of one.
pub fn inspect(project: &Project, id: &str) -> Result<Inspected> {
    let (id, packet) = Packet::load(project, id)?;
    let drift = packet.drift(project)?;
    let text = packet.text(&drift);
    Ok(Inspected {
        id,
        drift,
        text,
        packet,
    })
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
    /// The packets that already wait for the same receiver.
    pub others: Vec<OtherPacket>,
}

#[derive(Serialize)]
pub struct OtherPacket {
    pub id: String,
    pub objective: String,
    /// If not, it goes on waiting.
    pub is_replaced: bool,
}

impl CheckedImport {
    /// A sentence for each of the other packets.
    pub fn fate_of_others(&self) -> Vec<String> {
        let receiver = if self.arrival.session.is_empty() {
            "session"
        } else {
            "prompt"
        };
        let describe = |other: &OtherPacket| {
            let (id, objective) = (short_id(&other.id), text::clip(&other.objective, 60));
            if other.is_replaced {
                format!("It replaces {id} ({objective}), an earlier packet of the same session that was still waiting.")
            } else {
                format!(
                    "Packet {id} ({objective}) still waits, for a later {receiver}. \
                     `wolfctl handoff cancel {id}` withdraws it."
                )
            }
        };
        self.others.iter().map(describe).collect()
    }
}

pub fn check_import(home: &Home, project: &Project, import: &Import) -> Result<CheckedImport> {
    let Inspected {
        id,
        drift,
        text,
        packet,
    } = inspect(project, import.id)?;
    if !drift.is_empty() && !import.allow_drift {
        let refusal = Error::usage(format!("since the export, {}", drift.join(" and ")));
        return Err(refusal.hint("Export again, or pass --allow-drift").into());
    }
    let agent = import.agent.unwrap_or(&packet.to);
    ensure_can_receive(agent)?;
    let checkpoint = packet.checkpoint();
    let arrival = WaitingPacket {
        agent: agent.to_owned(),
        session: import.session.unwrap_or_default().to_owned(),
        at: Timestamp::now().as_microsecond(),
        text,
        task: checkpoint.task,
        files_modified: checkpoint.files_modified,
        requests: checkpoint.requests,
        todos: checkpoint.todos,
        source: packet.session.id,
        packet: id,
    };
    let mut others = Vec::new();
    for other in waiting(home, project, Timestamp::now())? {
        if arrival.is_for_same_receiver(&other) {
            others.push(OtherPacket {
                is_replaced: arrival.replaces(&other),
                id: other.packet,
                objective: other.task.objective,
            });
        }
    }
    Ok(CheckedImport { arrival, drift, others })
}

pub fn waiting(home: &Home, project: &Project, now: Timestamp) -> Result<Vec<WaitingPacket>> {
    Ok(arrivals::all_waiting(
        &store::snapshot(home)?,
        project,
        now.as_microsecond(),
    )?)
}

/// The whole id of a packet that waits. An error says what has become of one that does not.
pub fn waiting_id(home: &Home, project: &Project, id: &str) -> Result<String> {
    let statuses = statuses(home, project)?;
    // A packet waits even if its file is gone.
    let ids = Packet::ids(project).into_iter().chain(statuses.keys().cloned());
    let id = by_id(ids, String::as_str, id, "wolfctl handoff list")?;
    match statuses.get(&id).copied().unwrap_or_default() {
        PacketStatus::Waiting => Ok(id),
        status => {
            let message = format!(
                "packet {} is not waiting: its status is {}",
                short_id(&id),
                status.name()
            );
            Err(Error::usage(message).hint("Nothing was withdrawn").into())
        }
    }
}

fn statuses(home: &Home, project: &Project) -> Result<HashMap<String, PacketStatus>> {
    let now = Timestamp::now().as_microsecond();
    Ok(arrivals::statuses(&store::snapshot(home)?, project, now)?)
}

#[derive(Default, Serialize, ts_rs::TS)]
pub struct PacketView {
    pub id: String,
    pub from: String,
    pub to: String,
    pub created_at: String,
    pub objective: String,
    pub status: PacketStatus,
    /// Why it cannot be imported.
    pub problem: Option<String>,
    /// An import may have named another agent than `to`, or one session.
    pub waits_for: Vec<Receiver>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Receiver {
    pub agent: String,
    /// Empty for the agent's next new session.
    pub session: String,
}

impl PacketView {
    /// The agent that it waits for, or else the one that it was made for.
    pub fn receiver(&self) -> &str {
        self.waits_for.first().map_or(&self.to, |receiver| &receiver.agent)
    }
}

/// The latest first. A packet that waits is among them even if its file is gone.
pub fn all(home: &Home, project: &Project) -> Result<Vec<PacketView>> {
    let mut views: Vec<PacketView> = Packet::ids(project).into_iter().map(|id| view(project, id)).collect();
    let waiting = waiting(home, project, Timestamp::now())?;
    for arrival in &waiting {
        if views.iter().all(|view| view.id != arrival.packet) {
            views.push(view_without_file(arrival));
        }
    }
    let statuses = statuses(home, project)?;
    for view in &mut views {
        view.status = statuses.get(&view.id).copied().unwrap_or_default();
        for arrival in waiting.iter().filter(|arrival| arrival.packet == view.id) {
            view.waits_for.push(Receiver {
                agent: arrival.agent.clone(),
                session: arrival.session.clone(),
            });
        }
    }
    views.sort_by(|a, b| b.created_at.cmp(&a.created_at));
    Ok(views)
}

#[derive(Serialize, ts_rs::TS)]
pub struct PacketState {
    #[serde(flatten)]
    pub view: PacketView,
    /// What has changed in the repository since the export.
    pub drift: Vec<String>,
    /// What a session will be told if the packet waits, or else would be if it were imported now.
    pub text: Option<String>,
}

/// Unlike [`inspect`], it also answers for a packet that cannot be imported. `id` may be only the start of one.
pub fn state(home: &Home, project: &Project, id: &str) -> Result<PacketState> {
    let views = all(home, project)?;
    let whole_id = by_id(&views, |view| &view.id, id, "wolfctl handoff list")?.id.clone();
    let mut state = PacketState {
        view: views.into_iter().find(|view| view.id == whole_id).unwrap_or_default(),
        drift: Vec::new(),
        text: None,
    };
    if state.view.problem.is_none() {
        match inspect(project, &whole_id) {
            Ok(inspected) => (state.drift, state.text) = (inspected.drift, Some(inspected.text)),
            Err(error) => state.view.problem = Some(format!("{error:#}")),
        }
    }
    let mut arrivals = waiting(home, project, Timestamp::now())?.into_iter();
    if let Some(arrival) = arrivals.find(|arrival| arrival.packet == whole_id) {
        state.text = Some(arrival.text);
    }
    Ok(state)
}

fn view(project: &Project, id: String) -> PacketView {
    match Packet::load(project, &id) {
        Ok((_, packet)) => PacketView {
            id,
            objective: packet.checkpoint().task.objective,
            from: packet.from,
            to: packet.to,
            created_at: packet.created_at,
            ..PacketView::default()
        },
        Err(error) => PacketView {
            id,
            problem: Some(format!("{error:#}")),
            ..PacketView::default()
        },
    }
}

fn view_without_file(arrival: &WaitingPacket) -> PacketView {
    PacketView {
        id: arrival.packet.clone(),
        to: arrival.agent.clone(),
        objective: arrival.task.objective.clone(),
        problem: Some("the packet's file is gone, but the copy that was imported still waits".to_owned()),
        ..PacketView::default()
    }
}
