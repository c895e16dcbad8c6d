//! Imported packets that wait for their session, and reach it once, and what became of the others.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rusqlite::{Connection, Result};
use serde::{Deserialize, Serialize};

use crate::error::OrWarn;
use crate::memory::checkpoint::{Checkpoint, Task};
use crate::memory::requests::Request;
use crate::memory::todos::Todo;
use crate::project::Project;
use crate::store::Store;

/// After a week, the next session is about something else.
const WAITS_MICROS: i64 = 7 * 24 * 3600 * 1_000_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WaitingPacket {
    pub packet: String,
    pub agent: String,
    /// Empty for the agent's next new session.
    pub session: String,
    pub at: i64,
    pub text: String,
    /// It becomes part of the session's own checkpoint, and so travels on with the next handover.
    pub task: Task,
    #[serde(default)]
    pub files_modified: Vec<String>,
    #[serde(default)]
    pub requests: Vec<Request>,
    #[serde(default)]
    pub todos: Vec<Todo>,
    /// The id of the session that it was made of. Empty if an earlier release imported it.
    #[serde(default)]
    pub source: String,
}

impl WaitingPacket {
    pub fn add_to(&self, checkpoint: &mut Checkpoint) {
        checkpoint.apply_stated(&self.task);
        for path in &self.files_modified {
            checkpoint.on_edit(path);
        }
        // What the person has said in this session stays the latest.
        let own_requests = std::mem::take(&mut checkpoint.requests);
        for request in self.requests.iter().cloned().chain(own_requests) {
            checkpoint.add_request(request);
        }
        if checkpoint.todos.is_empty() {
            checkpoint.todos = self.todos.clone();
        }
    }

    pub fn is_for_same_receiver(&self, other: &Self) -> bool {
        self.agent == other.agent && self.session == other.session && self.packet != other.packet
    }

    /// A later packet of the same session says all that the earlier one did.
    pub fn replaces(&self, earlier: &Self) -> bool {
        let has_same_source = !self.source.is_empty() && self.source == earlier.source;
        self.is_for_same_receiver(earlier) && has_same_source && earlier.at < self.at
    }
}

/// What has become of a packet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum PacketStatus {
    /// It has not been imported, as far as is known.
    #[default]
    Exported,
    Waiting,
    Delivered,
    Cancelled,
    Replaced,
    Expired,
}

impl PacketStatus {
    const STORED: [Self; 4] = [Self::Waiting, Self::Delivered, Self::Cancelled, Self::Replaced];

    pub fn name(self) -> &'static str {
        match self {
            Self::Exported => "exported",
            Self::Waiting => "waiting",
            Self::Delivered => "delivered",
            Self::Cancelled => "cancelled",
            Self::Replaced => "replaced",
            Self::Expired => "expired",
        }
    }
}

/// Keeps two sessions that start together from both getting one packet.
#[derive(Default)]
pub struct Claims(Mutex<HashMap<i64, Weak<()>>>);

/// Dropping it gives the packet back.
pub struct Claim(#[expect(dead_code, reason = "only its life matters")] Arc<()>);

impl Claims {
    pub fn claim(&self, arrival: &WaitingPacket) -> Option<Claim> {
        let mut open = self.0.lock();
        open.retain(|_, held| held.strong_count() > 0);
        if open.contains_key(&arrival.at) {
            return None;
        }
        let claim = Arc::new(());
        open.insert(arrival.at, Arc::downgrade(&claim));
        Some(Claim(claim))
    }
}

/// A packet waits in one worktree.
fn root_of(project: &Project) -> String {
    project.root.to_string_lossy().into_owned()
}

/// It joins the packets that wait. Writing the same import again changes nothing, even after its delivery.
pub fn write(project: &Project, arrival: &WaitingPacket) -> impl Fn(&Connection) -> Result<()> + Send + use<> {
    let (root, arrival) = (root_of(project), arrival.clone());
    let json = serde_json::json!(arrival).to_string();
    move |db| {
        for earlier in waiting_in(db, &root, arrival.at)? {
            if arrival.replaces(&earlier) {
                settle(db, &root, &earlier, PacketStatus::Replaced)?;
            }
        }
        let sql = "INSERT INTO handovers VALUES (?1, ?2, ?3, ?4, ?5, 'waiting', ?6)
                   ON CONFLICT DO UPDATE SET at = ?5, status = 'waiting', arrival = ?6 WHERE at < ?5";
        let WaitingPacket {
            agent,
            session,
            packet,
            at,
            ..
        } = &arrival;
        db.execute(sql, (&root, agent, session, packet, at, &json))?;
        Ok(())
    }
}

fn settle(db: &Connection, root: &str, arrival: &WaitingPacket, status: PacketStatus) -> Result<()> {
    let sql = "UPDATE handovers SET status = ?, arrival = '' WHERE root = ? AND agent = ? AND session = ? AND at = ?";
    db.execute(sql, (status.name(), root, &arrival.agent, &arrival.session, arrival.at))?;
    Ok(())
}

/// In the order of their delivery: those for a named session, then the latest first.
fn waiting_in(db: &Connection, root: &str, now: i64) -> Result<Vec<WaitingPacket>> {
    let mut select = db.prepare_cached(
        "SELECT arrival FROM handovers WHERE root = ? AND status = 'waiting' AND at > ? ORDER BY session = '', at DESC",
    )?;
    let mut packets = Vec::new();
    for json in select.query_map((root, now - WAITS_MICROS), |row| row.get::<_, String>(0))? {
        packets.extend(serde_json::from_str(&json?).or_warn("a waiting packet is passed over"));
    }
    Ok(packets)
}

pub fn all_waiting(db: &Connection, project: &Project, now: i64) -> Result<Vec<WaitingPacket>> {
    waiting_in(db, &root_of(project), now)
}

/// Those that this session may take, the first to be taken first.
pub fn waiting(
    db: &Connection,
    project: &Project,
    agent: &str,
    session: &str,
    is_new: bool,
    now: i64,
) -> Result<Vec<WaitingPacket>> {
    let mut packets = all_waiting(db, project, now)?;
    packets
        .retain(|packet| packet.agent == agent && (packet.session == session || is_new && packet.session.is_empty()));
    Ok(packets)
}

/// The claim lasts until the row says so.
pub fn delivered(store: &Store, project: &Project, arrival: WaitingPacket, claim: Claim) {
    let root = root_of(project);
    let mark = move |db: &Connection| settle(db, &root, &arrival, PacketStatus::Delivered);
    store.writer.queue_then(mark, move || drop(claim));
}

/// Without an id, every packet that waits.
pub fn cancel(store: &Store, project: &Project, packet: Option<String>, now: i64) -> anyhow::Result<()> {
    let root = root_of(project);
    store.writer.store(move |db| {
        let sql = "UPDATE handovers SET status = 'cancelled', arrival = ''
                   WHERE root = ? AND status = 'waiting' AND packet = ifnull(?, packet) AND at > ?";
        db.execute(sql, (&root, &packet, now - WAITS_MICROS))?;
        Ok(())
    })
}

/// By packet. Of several imports of one packet, one that still waits counts, and otherwise the latest.
pub fn statuses(db: &Connection, project: &Project, now: i64) -> Result<HashMap<String, PacketStatus>> {
    let mut select = db.prepare("SELECT packet, status, at FROM handovers WHERE root = ? ORDER BY at")?;
    let mut rows = select.query([root_of(project)])?;
    let mut statuses = HashMap::new();
    while let Some(row) = rows.next()? {
        let name: String = row.get("status")?;
        let is_old = row.get::<_, i64>("at")? <= now - WAITS_MICROS;
        let status = match PacketStatus::STORED.into_iter().find(|status| status.name() == name) {
            Some(PacketStatus::Waiting) if is_old => PacketStatus::Expired,
            stored => stored.unwrap_or_default(),
        };
        let known = statuses.entry(row.get("packet")?).or_default();
        if *known != PacketStatus::Waiting {
            *known = status;
        }
    }
    Ok(statuses)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn for_any_new_session() -> WaitingPacket {
        WaitingPacket {
            packet: "packet".to_owned(),
            agent: "agent".to_owned(),
            at: 1,
            ..WaitingPacket::default()
        }
    }

    #[test]
    fn a_packet_waits_a_week_for_a_new_session_of_its_agent() {
        let (dir, project) = crate::project::throwaway();
        let db = crate::store::snapshot(&wolf_protocol::Home::at(dir.path())).unwrap();
        write(&project, &for_any_new_session())(&db).unwrap();
        let gets = |agent, is_new, now| !waiting(&db, &project, agent, "s", is_new, now).unwrap().is_empty();
        assert!(gets("agent", true, WAITS_MICROS));
        assert!(!gets("agent", true, WAITS_MICROS + 1));
        assert!(!gets("agent", false, 2));
        assert!(!gets("other", true, 2));
    }

    #[test]
    fn a_packet_gives_way_only_to_a_later_one_of_its_own_session() {
        let (dir, project) = crate::project::throwaway();
        let db = crate::store::snapshot(&wolf_protocol::Home::at(dir.path())).unwrap();
        // The inbox may bring an import twice.
        for (packet, source, at) in [("a1", "a", 1), ("b", "b", 2), ("a2", "a", 3), ("a1", "a", 1)] {
            let arrival = WaitingPacket {
                packet: packet.to_owned(),
                source: source.to_owned(),
                at,
                ..for_any_new_session()
            };
            write(&project, &arrival)(&db).unwrap();
        }
        let queue = all_waiting(&db, &project, 4).unwrap();
        assert_eq!(Vec::from_iter(queue.iter().map(|arrival| &arrival.packet)), ["a2", "b"]);
        let a_week_later = statuses(&db, &project, WAITS_MICROS + 2).unwrap();
        assert_eq!(
            ["a1", "b", "a2"].map(|packet| a_week_later[packet].name()),
            ["replaced", "expired", "waiting"]
        );
    }

    #[test]
    fn a_packet_that_waited_under_an_earlier_release_still_waits() {
        let (_dir, project) = crate::project::throwaway();
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch(include_str!("../../../migrations/004_handover.sql"))
            .unwrap();
        let arrival = r#"{"packet": "old", "agent": "agent", "session": "", "at": 1, "text": "Go", "task": {}}"#;
        let sql = "INSERT INTO handovers VALUES (?1, 'agent', '', 1, ?2), (?1, 'other', '', 1, 'damaged')";
        db.execute(sql, (root_of(&project), arrival)).unwrap();
        db.execute_batch(include_str!("../../../migrations/009_packet_queue.sql"))
            .unwrap();
        assert_eq!(all_waiting(&db, &project, 2).unwrap()[0].text, "Go");
        assert_eq!(statuses(&db, &project, 2).unwrap()["old"], PacketStatus::Waiting);
    }

    #[test]
    fn a_packet_has_one_claim_at_a_time() {
        let (claims, arrival) = (Claims::default(), for_any_new_session());
        let first = claims.claim(&arrival).unwrap();
        assert!(claims.claim(&arrival).is_none());
        drop(first);
        assert!(claims.claim(&arrival).is_some());
    }
}
