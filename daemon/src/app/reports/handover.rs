//! Sessions and packets, as a person picks and moves them.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use wolf_protocol::Home;

use crate::handover::arrivals::Arrival;
use crate::handover::packet::Packet;
use crate::handover::{Source, Story};
use crate::harness::logs;
use crate::memory::checkpoint::Checkpoint;
use crate::memory::sessions;
use crate::project::Project;
use crate::store;

#[derive(Serialize, ts_rs::TS)]
pub struct PacketView {
    pub id: String,
    pub from: String,
    pub to: String,
    pub created_at: String,
    pub objective: String,
    /// Why it cannot be imported.
    pub problem: Option<String>,
}

/// The latest first: those with a log, and those of which only the hooks were seen.
pub fn sources(home: &Home, project: &Project, agent: Option<&str>) -> Result<Vec<Source>> {
    let db = store::snapshot(home)?;
    let mut sources = logs::sessions(&logs::folders(&db)?, project);
    for seen in sessions::since(&db, project, 0)?
        .into_iter()
        .filter(|session| session.checkpoint != Checkpoint::default())
    {
        if !sources
            .iter()
            .any(|source| (&source.agent, &source.id) == (&seen.agent, &seen.id))
        {
            sources.push(Source {
                agent: seen.agent,
                id: seen.id,
                updated_at: Timestamp::from_microsecond(seen.updated_at)?,
                file: None,
            });
        }
    }
    sources.retain(|source| agent.is_none_or(|agent| source.agent == agent));
    sources.sort_by_key(|source| std::cmp::Reverse(source.updated_at));
    Ok(sources)
}

/// Without a session, the latest that is not the receiving agent's own, if there is such a one.
pub fn source(
    home: &Home,
    project: &Project,
    agent: Option<&str>,
    session: Option<&str>,
    receiver: &str,
) -> Result<Source> {
    let sources = sources(home, project, agent)?;
    match session {
        Some(id) => sources.iter().find(|source| source.id == id).map_or_else(
            || crate::memory::by_id(&sources, |source| &source.id, id, "wolfctl handoff list"),
            Ok,
        ),
        None => sources
            .iter()
            .min_by_key(|source| source.agent == receiver)
            .context("no session has run in this worktree yet"),
    }
    .cloned()
}

pub fn story(project: &Project, source: &Source) -> Result<Story> {
    let mut story = Story::default();
    logs::read(source, &mut |at, said| story.add(project, at, said))
        .with_context(|| format!("the log of {} cannot be read", source.id))?;
    Ok(story)
}

/// Nothing is written.
pub fn packet(home: &Home, project: &Project, source: &Source, to: &str, budget: usize) -> Result<Packet> {
    let mut story = story(project, source)?;
    let mut checkpoint = std::mem::take(&mut story.checkpoint);
    if let Some(kept) = sessions::load(&store::snapshot(home)?, project, Some(&source.agent), Some(&source.id))?
        .map(|session| session.checkpoint)
    {
        checkpoint.state(&kept.task);
        kept.files_modified.iter().for_each(|path| checkpoint.on_edit(path));
        checkpoint.last_failure = kept.last_failure;
        if !kept.latest_request.is_empty() {
            checkpoint.latest_request = kept.latest_request;
        }
    }
    Packet::of(project, source, checkpoint, story, to, budget, Timestamp::now())
}

/// Checks the packet, and gives what the daemon must keep, with the drift that was allowed.
pub fn arrival(
    project: &Project,
    id: &str,
    agent: Option<&str>,
    session: Option<&str>,
    allow_drift: bool,
) -> Result<(Arrival, Vec<String>)> {
    let (id, packet) = Packet::load(project, id)?;
    let drift = packet.drift(project)?;
    ensure!(
        allow_drift || drift.is_empty(),
        "since the export, {}. Export again, or pass --allow-drift",
        drift.join(" and ")
    );
    let arrival = Arrival {
        agent: agent.unwrap_or(&packet.to).to_owned(),
        session: session.unwrap_or_default().to_owned(),
        at: Timestamp::now().as_microsecond(),
        text: packet.text(&id, &drift, None),
        task: packet.checkpoint().task,
        files_modified: packet.checkpoint().files_modified,
        packet: id,
    };
    Ok((arrival, drift))
}

/// The latest first.
pub fn packets(project: &Project) -> Vec<PacketView> {
    let view = |id: String| {
        let loaded = Packet::load(project, &id);
        let problem = loaded.as_ref().err().map(|error| format!("{error:#}"));
        let packet = loaded.map(|loaded| loaded.1).unwrap_or_default();
        PacketView {
            id,
            objective: packet.checkpoint().task.objective,
            from: packet.from,
            to: packet.to,
            created_at: packet.created_at,
            problem,
        }
    };
    let mut views: Vec<PacketView> = Packet::ids(project).into_iter().map(view).collect();
    views.sort_by(|a, b| b.created_at.cmp(&a.created_at));
    views
}

#[derive(Serialize, ts_rs::TS)]
pub struct RecentSession {
    pub agent: String,
    pub id: String,
    #[ts(as = "String")]
    pub last_at: Timestamp,
    pub objective: String,
}

/// From the hooks' record and the ledger, which unlike [`sources`] opens no log. The latest first.
pub fn recent(home: &Home, project: &Project, limit: usize) -> Result<Vec<RecentSession>> {
    use crate::ledger::query::{self, Filter};
    let seen = sessions::latest(&store::snapshot(home)?, project, limit)?.into_iter();
    let seen = seen.map(|session| {
        (
            session.agent,
            session.id,
            session.updated_at,
            session.checkpoint.task.objective,
        )
    });
    let filter = Filter {
        project: Some(project.id.clone()),
        ..Filter::default()
    };
    let logged = query::sessions(&store::database::LEDGER.snapshot(home)?, &filter, 0, limit)?.into_iter();
    let mut all: Vec<RecentSession> = Vec::new();
    for (agent, id, at, objective) in seen.chain(logged.map(|(agent, id, at)| (agent, id, at, String::new()))) {
        if !all.iter().any(|known| (&known.agent, &known.id) == (&agent, &id)) {
            all.push(RecentSession {
                agent,
                id,
                last_at: Timestamp::from_microsecond(at)?,
                objective,
            });
        }
    }
    all.sort_by_key(|session| std::cmp::Reverse(session.last_at));
    Ok(all)
}
