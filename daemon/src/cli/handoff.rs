//! `wolfctl handoff`.

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use jiff::Timestamp;
use serde_json::json;

use super::client::IN_INBOX;
use super::invocation::Invocation;
use super::{checkpoint, format};
use crate::app::handoffs::CheckpointUpdate;
use crate::app::reports::DaemonInfo;
use crate::app::reports::packets::{self, CheckedImport, Import, PacketView, short_id};
use crate::app::reports::sessions::{self, Excerpt, Hit, ListedSession, Wanted};
use crate::app::reports::status::{self, AgentReception};
use crate::app::requests::Request;
use crate::handover::packet::{DEFAULT_BUDGET, Packet};
use crate::handover::{Evidence, Source};
use crate::project::Project;
use crate::{harness, text};

const MOST_LISTED: usize = 30;
const LONGEST_TITLE: usize = 50;

fn agents() -> PossibleValuesParser {
    PossibleValuesParser::new(harness::hooked_agents())
}

#[derive(clap::Args)]
pub struct Which {
    /// The agent whose session it is
    #[arg(long, value_parser = agents())]
    from: Option<String>,
    /// [default: the calling agent's session, else the latest]
    #[arg(long)]
    session: Option<String>,
    /// Accepted for OpenWolf's sake; logs are always read from disk
    #[arg(long, hide = true)]
    source: Option<String>,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Hand the latest session to an agent; its next session here starts with it
    #[command(after_help = "Example:\n  wolfctl handoff to codex")]
    To {
        /// The receiving agent
        #[arg(value_parser = agents())]
        agent: String,
        #[command(flatten)]
        which: Which,
        /// In tokens, from 256 to 16000
        #[arg(long, default_value_t = DEFAULT_BUDGET)]
        budget: usize,
    },
    /// Show this worktree's sessions and packets
    List(Which),
    /// Show what was said and done in a session
    Read {
        #[command(flatten)]
        which: Which,
        /// Skip this many events
        #[arg(long, default_value_t = 0)]
        cursor: usize,
        /// The most events to show
        #[arg(long, default_value_t = 200)]
        limit: usize,
    },
    /// Look for words in recent sessions
    Search {
        /// Words that must all occur
        #[arg(required = true)]
        query: Vec<String>,
    },
    /// Write a packet
    #[command(after_help = "Example:\n  wolfctl handoff export --from claude --to codex --preview")]
    Export {
        #[command(flatten)]
        which: Which,
        /// The receiving agent
        #[arg(long, value_parser = agents())]
        to: String,
        /// In tokens, from 256 to 16000
        #[arg(long, default_value_t = DEFAULT_BUDGET)]
        budget: usize,
        /// Show exactly what the session would be told, and write nothing
        #[arg(long)]
        preview: bool,
    },
    /// Show a packet, and what has changed since it was written
    Inspect {
        /// As `handoff list` shows it; four characters may do
        id: String,
    },
    /// Withdraw a packet that still waits for a session, or all of them
    Cancel {
        /// As `handoff list` shows it; four characters may do [default: all that wait]
        id: Option<String>,
    },
    /// Give a packet to a session
    #[command(after_help = "Example:\n  wolfctl handoff import 6d7a4110 --allow-drift")]
    Import {
        /// As `handoff list` shows it; four characters may do
        id: String,
        /// [default: the agent that it was exported for]
        #[arg(long, value_parser = agents())]
        to: Option<String>,
        /// [default: that agent's next new session]
        #[arg(long)]
        session: Option<String>,
        /// Import although HEAD or the uncommitted changes differ
        #[arg(long)]
        allow_drift: bool,
    },
    /// State where the task stands; it comes back after a compaction
    Checkpoint(checkpoint::Options),
    /// Rebuild a session's checkpoint from its log
    Recover(Which),
}

pub fn run(invocation: &Invocation, command: Command) -> Result<()> {
    let project = &invocation.project()?;
    invocation.sync(true);
    let handoff = Handoff { invocation, project };
    match command {
        Command::To { agent, which, budget } => handoff.hand_to(&agent, &which, budget),
        Command::List(which) => handoff.list(&which),
        Command::Read { which, cursor, limit } => {
            let story = sessions::story(project, &handoff.session(&which, None)?)?;
            invocation.show(&sessions::excerpt(story, cursor, limit), excerpt_as_text)
        }
        Command::Search { query } => {
            let hits = sessions::search(&invocation.home, project, &query.join(" "))?;
            invocation.show(&json!({ "hits": hits }), |_| hits_as_text(&hits))
        }
        Command::Export {
            which,
            to,
            budget,
            preview,
        } => {
            let packet = handoff.pack(&which, &to, budget)?;
            if preview {
                handoff.preview(&packet)
            } else {
                handoff.export(&packet)
            }
        }
        Command::Inspect { id } => {
            invocation.show(&packets::inspect(project, &id)?, |inspected| inspected.text.clone())
        }
        Command::Cancel { id } => handoff.cancel(id.as_deref()),
        Command::Import {
            id,
            to,
            session,
            allow_drift,
        } => handoff.import(&Import {
            id: &id,
            agent: to.as_deref(),
            session: session.as_deref(),
            allow_drift,
        }),
        Command::Checkpoint(options) => checkpoint::run(invocation, options),
        Command::Recover(which) => handoff.recover(&which),
    }
}

/// One `handoff` command, in its worktree.
struct Handoff<'a> {
    invocation: &'a Invocation,
    project: &'a Project,
}

impl Handoff<'_> {
    /// The one that was named, else the calling agent's own if that is here, else the latest.
    fn session(&self, which: &Which, receiver: Option<&str>) -> Result<Source> {
        let choose = |session| {
            let wanted = Wanted {
                agent: which.from.as_deref(),
                session,
                receiver,
            };
            sessions::choose(&self.invocation.home, self.project, wanted)
        };
        let calling = harness::calling_session();
        if which.session.is_none()
            && calling.is_some()
            && let Ok(own) = choose(calling.as_deref())
        {
            return Ok(own);
        }
        choose(which.session.as_deref())
    }

    fn pack(&self, which: &Which, to: &str, budget: usize) -> Result<Packet> {
        let source = self.session(which, Some(to))?;
        packets::pack(&self.invocation.home, self.project, &source, to, budget)
    }

    /// Returns its id.
    fn save(&self, packet: &Packet) -> Result<String> {
        let id = packet.save(self.project)?;
        self.invocation.tell_done(packets::export_receipt(&id));
        Ok(id)
    }

    fn hand_to(&self, agent: &str, which: &Which, budget: usize) -> Result<()> {
        let id = self.save(&self.pack(which, agent, budget)?)?;
        self.import(&Import {
            id: &id,
            agent: None,
            session: None,
            allow_drift: true,
        })
    }

    fn preview(&self, packet: &Packet) -> Result<()> {
        let text = packets::preview(packet);
        let shown = json!({ "id": null, "text": text, "packet": packet });
        self.invocation.show(&shown, |_| text)
    }

    fn export(&self, packet: &Packet) -> Result<()> {
        let id = self.save(packet)?;
        let text = format!(
            "Exported ~{} tokens. Import them with: wolfctl handoff import {}",
            packet.estimated_tokens,
            short_id(&id)
        );
        self.invocation.show(&json!({ "id": id, "packet": packet }), |_| text)
    }

    fn import(&self, import: &Import) -> Result<()> {
        let home = &self.invocation.home;
        let checked = packets::check_import(home, self.project, import)?;
        let mut agents = status::reception(home, self.project, Timestamp::now())?
            .agents
            .into_iter();
        let receiver = agents
            .find(|one| one.agent == checked.arrival.agent)
            .context("the receiving agent is unknown")?;
        let done = describe_import(&checked, &receiver);
        let others = checked.fate_of_others();
        let id = checked.arrival.packet.clone();
        let is_imported = self
            .invocation
            .post(self.project, None, Some(checked.arrival))?
            .is_some();
        let outcome = if is_imported { done } else { IN_INBOX.to_owned() };
        let text = [vec![outcome], hindrances(&receiver, &id), others].concat().join("\n");
        let shown = json!({
            "id": id,
            "imported": is_imported,
            "drift": checked.drift,
            "others": checked.others,
            "obstacles": receiver.obstacles,
            "doubts": receiver.doubts,
        });
        self.invocation.show(&shown, |_| text)
    }

    fn cancel(&self, id: Option<&str>) -> Result<()> {
        let home = &self.invocation.home;
        let mut withdrawn = packets::waiting(home, self.project, Timestamp::now())?;
        let request = match id {
            Some(id) => {
                let packet = packets::waiting_id(home, self.project, id)?;
                withdrawn.retain(|waiting| waiting.packet == packet);
                Request::CancelHandover { packet }
            }
            None => Request::CancelHandovers,
        };
        self.invocation.require::<DaemonInfo>(&request)?;
        let mut text = format!("Withdrew {}.", text::count(withdrawn.len(), "packet"));
        for waiting in &withdrawn {
            let title = text::clip(&waiting.task.objective, LONGEST_TITLE);
            text += &format!("\n{} for {}: {title}", short_id(&waiting.packet), waiting.agent);
        }
        self.invocation.show(&json!({ "cancelled": withdrawn.len() }), |_| text)
    }

    fn list(&self, which: &Which) -> Result<()> {
        let home = &self.invocation.home;
        let sessions = sessions::listed(home, self.project, which.from.as_deref(), MOST_LISTED)?;
        let packets = packets::all(home, self.project)?;
        let shown = json!({ "sessions": sessions, "packets": packets });
        self.invocation.show(&shown, |_| listing(&sessions, &packets))
    }

    fn recover(&self, which: &Which) -> Result<()> {
        let source = self.session(which, None)?;
        let update = CheckpointUpdate {
            task: sessions::recovered_task(&self.invocation.home, self.project, &source)?,
            agent: Some(source.agent),
            session: Some(source.id),
        };
        checkpoint::save(self.invocation, self.project, update)
    }
}

fn describe_import(CheckedImport { arrival, drift, .. }: &CheckedImport, reception: &AgentReception) -> String {
    let (agent, objective) = (&arrival.agent, &arrival.task.objective);
    let receiver = match arrival.session.as_str() {
        "" => format!("The next {agent} session in this worktree"),
        id => format!("Session {id}"),
    };
    let outlook = if !reception.obstacles.is_empty() {
        format!("This waits for up to a week, but cannot reach {agent} yet: {objective}")
    } else if !reception.doubts.is_empty() {
        format!("This waits for up to a week, and reaches {agent} only if its hooks run: {objective}")
    } else {
        format!("{receiver} gets this, once: {objective}")
    };
    let id = short_id(&arrival.packet);
    let mut lines = vec![
        outlook,
        format!("Packet {id}. `wolfctl handoff cancel {id}` withdraws it."),
    ];
    if !drift.is_empty() {
        lines.push(format!("Since the export, {}.", drift.join(" and ")));
    }
    lines.join("\n")
}

/// What may keep a packet from its agent, and how to get round that.
fn hindrances(reception: &AgentReception, packet: &str) -> Vec<String> {
    let mut lines = [reception.obstacles.as_slice(), &reception.doubts].concat();
    if !lines.is_empty() {
        let (id, agent) = (short_id(packet), &reception.agent);
        lines.push(format!(
            "Or paste the text of `wolfctl handoff inspect {id}` into {agent} yourself."
        ));
    }
    lines
}

fn event_line(event: &Evidence) -> String {
    let said = text::one_line(&event.text);
    format!("{} {}: {}\n", event.id, event.kind, text::clip(&said, 300))
}

fn excerpt_as_text(excerpt: &Excerpt) -> String {
    let mut out: String = excerpt.events.iter().map(event_line).collect();
    if let Some(cursor) = excerpt.next_cursor {
        out += &format!("More: --cursor {cursor}");
    }
    out
}

fn hits_as_text(hits: &[Hit]) -> String {
    if hits.is_empty() {
        return "Nothing matches.".to_owned();
    }
    let lines = hits
        .iter()
        .map(|hit| format!("{} {} {}", hit.agent, hit.session, event_line(&hit.event)));
    lines.collect()
}

fn listing(sessions: &[ListedSession], packets: &[PacketView]) -> String {
    let mut tables = Vec::new();
    if !sessions.is_empty() {
        let rows = sessions.iter().take(MOST_LISTED).map(session_row);
        tables.push(format::table(["Title", "Agent", "Last", "Status", "Session"], 5, rows));
    }
    if !packets.is_empty() {
        let rows = packets.iter().take(MOST_LISTED).map(packet_row);
        tables.push(format::table(
            ["Title", "From", "To", "Made", "Status", "Packet"],
            6,
            rows,
        ));
    }
    if tables.is_empty() {
        return "No session has run in this worktree yet.".to_owned();
    }
    tables.join("\n\n")
}

fn title_cell(title: &str) -> String {
    match title {
        "" => "(no request yet)".to_owned(),
        title => text::clip(title, LONGEST_TITLE).into_owned(),
    }
}

fn session_row(ListedSession { source, title, status }: &ListedSession) -> [String; 5] {
    [
        title_cell(title),
        source.agent.clone(),
        format::ago(source.updated_at),
        (*status).to_owned(),
        source.id.clone(),
    ]
}

fn packet_row(packet: &PacketView) -> [String; 6] {
    [
        title_cell(packet.problem.as_ref().unwrap_or(&packet.objective)),
        text::one_line(&packet.from),
        text::one_line(packet.receiver()),
        packet.created_at.parse().map_or("unknown".to_owned(), format::ago),
        packet.status.name().to_owned(),
        short_id(&packet.id),
    ]
}
