//! A worktree's sessions, as a person picks and reads them.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use wolf_protocol::Home;

use crate::error::{Error, OrWarn};
use crate::handover::{Evidence, Said, Source, Story};
use crate::harness::logs;
use crate::memory::checkpoint::{Checkpoint, Task, brief};
use crate::memory::sessions::Session;
use crate::memory::{by_id, requests, sessions};
use crate::project::Project;
use crate::store;

const MOST_SEARCHED: usize = 30;
const MOST_HITS: usize = 30;

/// The latest first: those with a log, and those of which only the hooks were seen.
pub fn all(home: &Home, project: &Project, agent: Option<&str>) -> Result<Vec<Source>> {
    let db = store::snapshot(home)?;
    let mut sources = logs::sessions(&logs::folders(&db)?, project);
    for seen in sessions::since(&db, project, 0)? {
        let has_log = sources
            .iter()
            .any(|known| known.agent == seen.agent && known.id == seen.id);
        if !has_log && seen.checkpoint != Checkpoint::default() {
            sources.push(Source {
                agent: seen.agent,
                id: seen.id,
                updated_at: Timestamp::from_microsecond(seen.updated_at)?,
                file: None,
            });
        }
    }
    if let Some(agent) = agent {
        sources.retain(|source| source.agent == agent);
    }
    sources.sort_by_key(|source| Reverse(source.updated_at));
    Ok(sources)
}

/// What a person has said about which session they mean.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    pub agent: Option<&'a str>,
    /// Its id, or the start of that.
    pub session: Option<&'a str>,
    /// The agent that it is to be handed to.
    pub receiver: Option<&'a str>,
}

pub fn choose(home: &Home, project: &Project, wanted: Wanted) -> Result<Source> {
    choose_among(&all(home, project, wanted.agent)?, wanted).cloned()
}

/// Without an id, the latest that is not the receiver's own, if there is such a one.
fn choose_among<'a>(latest_first: &'a [Source], wanted: Wanted) -> Result<&'a Source> {
    let Some(id) = wanted.session else {
        let of_another_agent = latest_first
            .iter()
            .find(|source| Some(source.agent.as_str()) != wanted.receiver);
        let latest = of_another_agent.or(latest_first.first());
        return latest.context(Error::usage("no session has run in this worktree yet"));
    };
    match latest_first.iter().find(|source| source.id == id) {
        Some(exact) => Ok(exact),
        None => by_id(latest_first, |source| &source.id, id, "wolfctl handoff list"),
    }
}

pub fn story(project: &Project, source: &Source) -> Result<Story> {
    let mut story = Story::default();
    let mut add = |at: &str, said| {
        story.add(project, at, said);
        ControlFlow::Continue(())
    };
    logs::read(source, &mut add)
        .with_context(|| Error::environment(format!("the log of {} cannot be read", source.id)))?;
    Ok(story)
}

/// What the hooks and the agent itself have said of a session, if they have said anything.
pub fn stored(home: &Home, project: &Project, source: &Source) -> Result<Option<Session>> {
    Ok(sessions::load(
        &store::snapshot(home)?,
        project,
        Some(&source.agent),
        Some(&source.id),
    )?)
}

#[derive(Serialize)]
pub struct ListedSession {
    #[serde(flatten)]
    pub source: Source,
    /// Its objective. Empty if it has none.
    pub title: String,
    /// `ended`, `open` if no end was reported, or `unknown` if only its log was seen.
    pub status: &'static str,
}

/// As [`all`]. Only the logs of the latest `most_read` are opened for a title that the hooks did not see.
pub fn listed(home: &Home, project: &Project, agent: Option<&str>, most_read: usize) -> Result<Vec<ListedSession>> {
    let seen = sessions::since(&store::snapshot(home)?, project, 0)?;
    let mut listed = Vec::new();
    for source in all(home, project, agent)? {
        let stored = seen
            .iter()
            .find(|session| session.agent == source.agent && session.id == source.id);
        let mut title = stored
            .map(|session| session.checkpoint.task.objective.clone())
            .unwrap_or_default();
        if title.is_empty() && listed.len() < most_read {
            title = first_instruction(&source);
        }
        let status = status_of(stored);
        listed.push(ListedSession { source, title, status });
    }
    Ok(listed)
}

fn status_of(stored: Option<&Session>) -> &'static str {
    match stored {
        Some(session) if session.has_ended => "ended",
        Some(_) => "open",
        None => "unknown",
    }
}

fn first_instruction(source: &Source) -> String {
    let mut first = String::new();
    let mut look = |_: &str, said| match said {
        Said::Prompt(text) if requests::is_instruction(&text) => {
            first = brief(&text);
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    };
    logs::read(source, &mut look).or_warn("a session is listed without its title");
    first
}

/// The task as the session's log has it, to be laid over its stored checkpoint.
pub fn recovered_task(home: &Home, project: &Project, source: &Source) -> Result<Task> {
    let mut task = story(project, source)?.checkpoint.task;
    let stored = stored(home, project, source)?;
    // An objective that was stated or handed over says more than the first prompt.
    if stored.is_some_and(|session| !session.checkpoint.task.objective.is_empty()) {
        task.objective.clear();
    }
    Ok(task)
}

#[derive(Serialize)]
pub struct Excerpt {
    pub events: Vec<Evidence>,
    /// `None` at the session's end.
    pub next_cursor: Option<usize>,
}

/// `cursor` counts from the session's first event, although a long story keeps only its latest.
pub fn excerpt(story: Story, cursor: usize, limit: usize) -> Excerpt {
    let forgotten = story.total - story.evidence.len();
    let skipped = cursor.saturating_sub(forgotten);
    let events: Vec<Evidence> = story.evidence.into_iter().skip(skipped).take(limit).collect();
    let next = forgotten.saturating_add(skipped).saturating_add(events.len());
    Excerpt {
        next_cursor: (!events.is_empty() && next < story.total).then_some(next),
        events,
    }
}

#[derive(Serialize)]
pub struct Hit {
    pub agent: String,
    pub session: String,
    pub event: Evidence,
}

/// The latest events that hold every word of the query, in any case.
pub fn search(home: &Home, project: &Project, query: &str) -> Result<Vec<Hit>> {
    let query = query.to_lowercase();
    let words: Vec<&str> = query.split_whitespace().collect();
    if words.is_empty() {
        return Err(Error::usage("the query is empty").hint("Give some words").into());
    }
    let mut hits = Vec::new();
    for source in all(home, project, None)?.iter().take(MOST_SEARCHED) {
        let Some(story) = story(project, source).or_warn("a session was not searched") else {
            continue;
        };
        for event in story.evidence.into_iter().rev() {
            let text = event.text.to_lowercase();
            if words.iter().all(|word| text.contains(word)) {
                hits.push(Hit {
                    agent: source.agent.clone(),
                    session: source.id.clone(),
                    event,
                });
            }
            if hits.len() == MOST_HITS {
                return Ok(hits);
            }
        }
    }
    Ok(hits)
}

#[derive(Serialize, ts_rs::TS)]
pub struct RecentSession {
    pub agent: String,
    pub id: String,
    #[ts(as = "String")]
    pub last_at: Timestamp,
    pub objective: String,
    /// As in [`ListedSession`].
    pub status: &'static str,
}

/// Those of [`all`] of which a packet can be made. A log is read only once the iterator gets to its session.
pub fn with_contents(home: &Home, project: &Project) -> Result<impl Iterator<Item = RecentSession>> {
    let seen = sessions::since(&store::snapshot(home)?, project, 0)?;
    let describe = move |source: Source| {
        let stored = seen
            .iter()
            .find(|session| session.agent == source.agent && session.id == source.id);
        let mut objective = stored
            .map(|session| session.checkpoint.task.objective.clone())
            .unwrap_or_default();
        if objective.is_empty() {
            objective = first_instruction(&source);
        }
        let has_checkpoint = stored.is_some_and(|session| session.checkpoint != Checkpoint::default());
        if objective.is_empty() && !has_checkpoint && !log_has_contents(project, &source) {
            return None;
        }
        Some(RecentSession {
            agent: source.agent,
            id: source.id,
            last_at: source.updated_at,
            objective,
            status: status_of(stored),
        })
    };
    Ok(all(home, project, None)?.into_iter().filter_map(describe))
}

fn log_has_contents(project: &Project, source: &Source) -> bool {
    let mut story = Story::default();
    let mut add_until_first = |at: &str, said| {
        story.add(project, at, said);
        if story.total == 0 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    logs::read(source, &mut add_until_first).or_warn("a session is not listed");
    story.total > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(wanted: Wanted) -> Result<String> {
        let sources = [("codex", "abcd-2"), ("claude", "abcd"), ("claude", "wxyz-1")].map(|(agent, id)| Source {
            agent: agent.to_owned(),
            id: id.to_owned(),
            updated_at: Timestamp::UNIX_EPOCH,
            file: None,
        });
        Ok(choose_among(&sources, wanted)?.id.clone())
    }

    #[test]
    fn an_agent_is_handed_the_latest_session_that_is_not_its_own() {
        let for_codex = Wanted {
            receiver: Some("codex"),
            ..Wanted::default()
        };
        assert_eq!(chosen(for_codex).unwrap(), "abcd");
        assert_eq!(chosen(Wanted::default()).unwrap(), "abcd-2");
    }

    #[test]
    fn a_whole_id_wins_over_one_that_only_starts_with_it() {
        let named = |id| Wanted {
            session: Some(id),
            ..Wanted::default()
        };
        assert_eq!(chosen(named("abcd")).unwrap(), "abcd");
        assert_eq!(chosen(named("wxyz")).unwrap(), "wxyz-1");
        assert!(chosen(named("none")).is_err());
    }

    #[test]
    fn a_cursor_counts_the_events_that_a_long_story_has_forgotten() {
        let read = |cursor, limit| {
            let kept = (7..=10).map(|id: u8| Evidence {
                id: id.to_string(),
                ..Evidence::default()
            });
            let story = Story {
                evidence: kept.collect(),
                total: 10,
                ..Story::default()
            };
            let Excerpt { events, next_cursor } = excerpt(story, cursor, limit);
            (
                Vec::from_iter(events.into_iter().map(|event| event.id)).join(" "),
                next_cursor,
            )
        };
        assert_eq!(read(0, 2), ("7 8".to_owned(), Some(8)));
        assert_eq!(read(8, 2), ("9 10".to_owned(), None));
        assert_eq!(read(usize::MAX, 2), (String::new(), None));
    }
}
