//! Tells an agent that has not been used from one whose hooks do not run. Only its own logs show the difference.

use std::collections::BTreeSet;
use std::time::SystemTime;

use anyhow::Result;
use indicatif::ProgressBar;
use jiff::Timestamp;
use wolf_protocol::Home;

use super::findings::Findings;
use crate::harness::profile::Hooks;
use crate::harness::{self, Registration, logs};
use crate::ledger;
use crate::ledger::import;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter};
use crate::project::Project;
use crate::records::health::HookHealth;
use crate::store;
use crate::store::database::MAIN;

/// A longer session is taken to have started with the oldest of these.
const MOST_REQUESTS_READ: usize = 100_000;

/// A session in this worktree, as its agent's log has it.
struct LoggedSession {
    id: String,
    first_request_at: Timestamp,
}

/// The latest session of an agent that should have sent events, and sent none.
pub struct SilentSession {
    pub agent: &'static str,
    id: String,
}

/// The daemon imports logs when events arrive, which is just what a silent session does not cause.
pub fn import_recent_logs(home: &Home, progress: &ProgressBar) -> Result<()> {
    let since = records_began_at(home).unwrap_or_default().as_nanosecond();
    let mut recent = logs::usage_logs(&logs::folders(&store::snapshot(home)?)?);
    recent.retain(|log| i128::from(log.stamp.changed_nanos) >= since);
    if !recent.is_empty() {
        import::run(home, &recent, &[], progress)?;
    }
    Ok(())
}

/// At most one for each agent.
pub fn find(
    home: &Home,
    project: &Project,
    registrations: &[Registration],
    hooks: &[HookHealth],
) -> Result<Vec<SilentSession>> {
    let mut silent = Vec::new();
    for agent in harness::hooked_agents() {
        let Some(registered_at) = registered_at(project, registrations, agent) else {
            continue;
        };
        // An event shows that the hooks worked then, so it also clears whatever was silent before it.
        let last_event_at = hooks.iter().filter(|hook| hook.agent == agent).map(|hook| hook.last_at);
        let since = last_event_at
            .chain(enrolled_at(project))
            .chain(records_began_at(home))
            .fold(registered_at, Timestamp::max);
        let sessions = logged_sessions(home, project, agent, since)?;
        if let Some(id) = latest_silent(sessions, since, |id| has_sent_an_event(home, project, agent, id))? {
            silent.push(SilentSession { agent, id });
        }
    }
    Ok(silent)
}

/// A session that was already open at `since` does not count, because agents read their hooks as they start.
fn latest_silent(
    mut sessions: Vec<LoggedSession>,
    since: Timestamp,
    has_sent_an_event: impl Fn(&str) -> Result<bool>,
) -> Result<Option<String>> {
    sessions.sort_by_key(|session| std::cmp::Reverse(session.first_request_at));
    for session in sessions {
        if session.first_request_at > since && !has_sent_an_event(&session.id)? {
            return Ok(Some(session.id));
        }
    }
    Ok(None)
}

/// A silent session is a problem. An agent that is only unheard is not: a person may use just some of them.
pub fn describe(
    registrations: &[Registration],
    hooks: &[HookHealth],
    silent: &[SilentSession],
    findings: &mut Findings,
) {
    for session in silent {
        if let Some(registration) = registrations.iter().find(|one| serves(one, session.agent)) {
            findings.problems.push(problem(session, registration));
        }
    }
    for registration in registrations {
        let Registration {
            agent, file, advice, ..
        } = registration;
        let is_heard = hooks.iter().any(|hook| hook.agent == *agent);
        let is_silent = silent.iter().any(|session| session.agent == *agent);
        if !is_heard && !is_silent {
            findings.waiting.push(format!(
                "Hooks for {agent} are registered in {file}, but no event has arrived. {advice}"
            ));
        }
    }
}

fn problem(session: &SilentSession, registration: &Registration) -> String {
    let (agent, id, file) = (session.agent, crate::text::one_line(&session.id), &registration.file);
    let advice = advice_for(agent, registration);
    format!(
        "Hooks for {agent} are registered in {file}, but no event has arrived from session {id}, \
         which its logs show in this project. {advice}"
    )
}

/// What to check if this agent sends nothing. The registration may be another agent's, whose hooks it runs.
pub fn advice_for(agent: &str, registration: &Registration) -> &'static str {
    if registration.agent == agent {
        registration.advice
    } else {
        "It runs them only in a folder that you have told it to trust."
    }
}

/// Whether the agent runs the hooks of this registration.
pub fn serves(registration: &Registration, agent: &str) -> bool {
    match harness::agent_named(agent).map(|agent| agent.profile().hooks) {
        Some(Hooks::RegisteredFor(other)) => [agent, other].contains(&registration.agent),
        _ => registration.agent == agent,
    }
}

/// When the agent's settings were last written. A later edit may have mended them, so it starts the wait again.
pub fn registered_at(project: &Project, registrations: &[Registration], agent: &str) -> Option<Timestamp> {
    let own = registrations.iter().filter(|registration| serves(registration, agent));
    own.filter_map(|registration| timestamp(project.root.join(&registration.file).metadata().ok()?.modified()))
        .min()
}

/// A clone brings shared hooks along before wolfd is set up there. The project's id starts with that later time.
fn enrolled_at(project: &Project) -> Option<Timestamp> {
    let id = u128::from_str_radix(&project.id, 16).ok()?;
    Timestamp::from_microsecond((id >> 64) as i64).ok()
}

/// What a session sent before `wolf.db` was started afresh is not known. Not every file system keeps this time.
fn records_began_at(home: &Home) -> Option<Timestamp> {
    timestamp(MAIN.path(home).metadata().ok()?.created())
}

fn timestamp(time: std::io::Result<SystemTime>) -> Option<Timestamp> {
    time.ok()?.try_into().ok()
}

/// Those that have made a request since then.
fn logged_sessions(home: &Home, project: &Project, agent: &str, since: Timestamp) -> Result<Vec<LoggedSession>> {
    let ledger = ledger::snapshot(home)?;
    let of_agent = Filter {
        project: Some(project.id.clone()),
        agent: Some(agent.to_owned()),
        since: Some(since),
        ..Filter::default()
    };
    if !query::has_session_since(&ledger, &project.id, since)? {
        return Ok(Vec::new());
    }
    let (root, mut ids) = (project.root.to_string_lossy(), BTreeSet::new());
    query::slices(&ledger, &Prices::load(home), &of_agent, |slice| {
        if slice.root == root && slice.subagent.is_empty() {
            ids.insert(slice.session.to_owned());
        }
    })?;
    let mut sessions = Vec::new();
    for id in ids {
        let of_session = Filter {
            session: Some(id.clone()),
            ..of_agent.clone()
        };
        if let Some(first) = query::steps(&ledger, &of_session, MOST_REQUESTS_READ)?.first() {
            sessions.push(LoggedSession {
                id,
                first_request_at: first.at,
            });
        }
    }
    Ok(sessions)
}

fn has_sent_an_event(home: &Home, project: &Project, agent: &str, session: &str) -> Result<bool> {
    let db = store::snapshot(home)?;
    let mut select = db.prepare("SELECT 1 FROM events WHERE (project, agent, session) = (?, ?, ?) ORDER BY id DESC")?;
    Ok(select.exists((&project.id, agent, session))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn second(number: i64) -> Timestamp {
        Timestamp::from_second(number).unwrap()
    }

    /// Enrolled at second 100. Only the session named `heard` has sent an event.
    fn silent_among(starts: &[(&str, i64)]) -> Option<String> {
        let sessions = starts.iter().map(|&(id, start)| LoggedSession {
            id: id.to_owned(),
            first_request_at: second(start),
        });
        latest_silent(sessions.collect(), second(100), |id| Ok(id == "heard")).unwrap()
    }

    #[test]
    fn a_session_that_began_before_enrolment_is_not_silent() {
        assert_eq!(silent_among(&[("long before", 1), ("still open", 99)]), None);
    }

    #[test]
    fn a_session_that_sent_an_event_is_not_silent() {
        assert_eq!(silent_among(&[("heard", 150)]), None);
    }

    #[test]
    fn the_latest_silent_session_is_the_one_named() {
        let named = silent_among(&[("first", 101), ("heard", 150), ("second", 120), ("old", 50)]);
        assert_eq!(named.as_deref(), Some("second"));
    }

    fn registration(agent: &'static str) -> Registration {
        Registration {
            agent,
            file: format!(".{agent}/hooks.json"),
            is_shared: false,
            advice: "Trust them.",
        }
    }

    #[test]
    fn a_silent_agent_is_a_problem_while_an_unused_one_waits() {
        let silent = SilentSession {
            agent: "codex",
            id: "s1".to_owned(),
        };
        let mut findings = Findings::default();
        describe(&["claude", "codex"].map(registration), &[], &[silent], &mut findings);
        assert_eq!(
            findings.problems,
            [
                "Hooks for codex are registered in .codex/hooks.json, but no event has arrived from session s1, \
              which its logs show in this project. Trust them."
            ]
        );
        assert_eq!(
            findings.waiting,
            ["Hooks for claude are registered in .claude/hooks.json, but no event has arrived. Trust them."]
        );
    }
}
