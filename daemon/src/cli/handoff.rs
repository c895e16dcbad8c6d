//! `wolfctl handoff`.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use jiff::Timestamp;
use serde_json::json;

use super::client::IN_INBOX;
use super::{Invocation, checkpoint};
use crate::app::Statement;
use crate::app::reports::{DaemonInfo, Request, handover};
use crate::handover::arrivals;
use crate::handover::packet::{DEFAULT_BUDGET, Packet};
use crate::handover::{Evidence, Source};
use crate::harness;
use crate::project::Project;
use crate::receipts::{Operation, Receipt};
use crate::text;

const MOST_LISTED: usize = 30;

fn agents() -> PossibleValuesParser {
    PossibleValuesParser::new(harness::HOOKED_AGENTS)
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
        /// Show it, and write nothing
        #[arg(long)]
        preview: bool,
    },
    /// Show a packet, and what has changed since it was written
    Inspect {
        /// As `handoff list` shows it; four characters may do
        id: String,
    },
    /// Withdraw the packets that still wait for a session
    Cancel,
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

impl Invocation {
    fn source(&self, project: &Project, which: Which, receiver: &str) -> Result<Source> {
        let find =
            |session: Option<&str>| handover::source(&self.home, project, which.from.as_deref(), session, receiver);
        let calling = harness::calling_session()
            .filter(|_| which.session.is_none())
            .and_then(|id| find(Some(&id)).ok());
        calling.map_or_else(|| find(which.session.as_deref()), Ok)
    }

    fn export(&self, project: &Project, packet: &Packet) -> Result<String> {
        packet.save(project).inspect(|id| {
            self.tell_done(Receipt::new(
                Operation::CheckpointSaved,
                &["export", id],
                Timestamp::now(),
            ))
        })
    }

    fn import(
        &self,
        project: &Project,
        id: &str,
        to: Option<&str>,
        session: Option<&str>,
        allow_drift: bool,
    ) -> Result<()> {
        let (arrival, drift) = handover::arrival(project, id, to, session, allow_drift)?;
        let receiver = session.map_or_else(
            || format!("The next {} session in this worktree", arrival.agent),
            |id| format!("Session {id}"),
        );
        let drifted = if drift.is_empty() {
            String::new()
        } else {
            format!("\nSince the export, {}.", drift.join(" and "))
        };
        let is_registered = harness::is_registered(&arrival.agent, project);
        let missing = if is_registered {
            String::new()
        } else {
            format!(
                "\nFirst run `wolfctl init --agent {}`: it has no hooks here.",
                arrival.agent
            )
        };
        let done = format!(
            "{receiver} gets this, once: {}\nPacket {}. `wolfctl handoff cancel` withdraws it.{drifted}{missing}",
            arrival.task.objective,
            &arrival.packet[..12]
        );
        let id = arrival.packet.clone();
        let is_saved = self.post(project, None, Some(arrival))?.is_some();
        self.show(&json!({ "id": id, "imported": is_saved, "drift": drift }), |_| {
            if is_saved { done } else { IN_INBOX.to_owned() }
        })
    }
}

fn line(event: &Evidence) -> String {
    format!(
        "{} {}: {}\n",
        event.id,
        event.kind,
        text::clip(&text::one_line(&event.text), 300)
    )
}

pub fn run(invocation: &Invocation, command: Command) -> Result<()> {
    let (home, project) = (&invocation.home, &invocation.project()?);
    invocation.sync(true);
    match command {
        Command::Cancel => {
            let waiting = arrivals::all_waiting(
                &crate::store::snapshot(home)?,
                project,
                Timestamp::now().as_microsecond(),
            )?;
            invocation.require::<DaemonInfo>(&Request::CancelHandovers)?;
            invocation.show(&json!({ "cancelled": waiting.len() }), |_| {
                format!("Withdrew {}.", text::count(waiting.len(), "packet"))
            })
        }
        Command::Checkpoint(options) => checkpoint::run(invocation, options),
        Command::To { agent, which, budget } => {
            let packet = handover::packet(
                home,
                project,
                &invocation.source(project, which, &agent)?,
                &agent,
                budget,
            )?;
            invocation.import(project, &invocation.export(project, &packet)?, None, None, true)
        }
        Command::Export {
            which,
            to,
            budget,
            preview,
        } => {
            let packet = handover::packet(home, project, &invocation.source(project, which, &to)?, &to, budget)?;
            let id = (!preview).then(|| invocation.export(project, &packet)).transpose()?;
            invocation.show(&json!({ "id": id, "packet": packet }), |_| match &id {
                Some(id) => format!(
                    "Exported ~{} tokens. Import them with: wolfctl handoff import {}",
                    packet.estimated_tokens,
                    &id[..12]
                ),
                None => packet.text("ID", &[], Some(usize::MAX)),
            })
        }
        Command::Import {
            id,
            to,
            session,
            allow_drift,
        } => invocation.import(project, &id, to.as_deref(), session.as_deref(), allow_drift),
        Command::Inspect { id } => {
            let (id, packet) = Packet::load(project, &id)?;
            let drift = packet.drift(project)?;
            invocation.show(&json!({ "id": id, "drift": drift, "packet": packet }), |_| {
                packet.text(&id, &drift, Some(usize::MAX))
            })
        }
        Command::List(which) => {
            let (sessions, packets) = (
                handover::sources(home, project, which.from.as_deref())?,
                handover::packets(project),
            );
            invocation.show(&json!({ "sessions": sessions, "packets": packets }), |_| {
                listing(&sessions, &packets)
            })
        }
        Command::Read { which, cursor, limit } => {
            let story = handover::story(project, &invocation.source(project, which, "")?)?;
            let skipped = cursor.saturating_sub(story.total - story.evidence.len());
            let events: Vec<&Evidence> = story.evidence.iter().skip(skipped).take(limit).collect();
            let next = events
                .last()
                .and_then(|last| last.id.parse::<usize>().ok())
                .filter(|&next| next < story.total);
            let more = next.map(|next| format!("More: --cursor {next}")).unwrap_or_default();
            invocation.show(&json!({ "events": events, "next_cursor": next }), |_| {
                events.iter().map(|event| line(event)).collect::<String>() + &more
            })
        }
        Command::Search { query } => {
            let words: Vec<String> = query
                .join(" ")
                .to_lowercase()
                .split_whitespace()
                .map(str::to_owned)
                .collect();
            anyhow::ensure!(!words.is_empty(), "the query is empty. Give some words");
            let sources = handover::sources(home, project, None)?;
            let events = sources.iter().take(MOST_LISTED).flat_map(|source| {
                handover::story(project, source)
                    .unwrap_or_default()
                    .evidence
                    .into_iter()
                    .rev()
                    .map(move |event| (source, event))
            });
            let hits: Vec<_> = events
                .filter(|(_, event)| words.iter().all(|word| event.text.to_lowercase().contains(word)))
                .take(MOST_LISTED)
                .collect();
            let listed: Vec<_> = hits
                .iter()
                .map(|(source, event)| json!({ "agent": source.agent, "session": source.id, "event": event }))
                .collect();
            let lines: String = hits
                .iter()
                .map(|(source, event)| format!("{} {} {}", source.agent, source.id, line(event)))
                .collect();
            invocation.show(&json!({ "hits": listed }), |_| {
                if lines.is_empty() {
                    "Nothing matches.".to_owned()
                } else {
                    lines
                }
            })
        }
        Command::Recover(which) => {
            let source = invocation.source(project, which, "")?;
            let mut task = handover::story(project, &source)?.checkpoint.task;
            let kept = crate::memory::sessions::load(
                &crate::store::snapshot(home)?,
                project,
                Some(&source.agent),
                Some(&source.id),
            )?;
            // One that was stated or handed over says more than the first prompt.
            task.objective.retain(|_| {
                kept.as_ref()
                    .is_none_or(|session| session.checkpoint.task.objective.is_empty())
            });
            checkpoint::save(
                invocation,
                project,
                Statement {
                    agent: Some(source.agent),
                    session: Some(source.id),
                    task,
                },
            )
        }
    }
}

fn listing(sessions: &[Source], packets: &[handover::PacketView]) -> String {
    let session = |source: &Source| {
        [
            source.agent.clone(),
            source.id.clone(),
            super::format::ago(source.updated_at),
        ]
    };
    let packet = |view: &handover::PacketView| {
        let about = text::clip(view.problem.as_ref().unwrap_or(&view.objective), 60).into_owned();
        [
            view.id.chars().take(12).collect(),
            text::one_line(&view.from),
            text::one_line(&view.to),
            about,
        ]
    };
    let tables = [
        (!sessions.is_empty()).then(|| {
            super::format::table(
                ["Agent", "Session", "Last"],
                3,
                sessions.iter().take(MOST_LISTED).map(session),
            )
        }),
        (!packets.is_empty()).then(|| {
            super::format::table(
                ["Packet", "From", "To", "Objective"],
                4,
                packets.iter().take(MOST_LISTED).map(packet),
            )
        }),
    ];
    tables
        .into_iter()
        .flatten()
        .reduce(|first, second| format!("{first}\n\n{second}"))
        .unwrap_or_else(|| "No session has run in this worktree yet.".to_owned())
}
