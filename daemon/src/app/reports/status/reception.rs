//! Whether an agent's next session here will hear from wolfd, so that nothing is promised that cannot arrive.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use wolf_protocol::Home;

use super::silence;
use crate::app::switch::{self, Off};
use crate::error::OrWarn;
use crate::harness::{self, Registration};
use crate::project::Project;
use crate::project::personal::Personal;
use crate::records::health::{self, HookHealth};
use crate::records::runs_off;
use crate::store;

/// Each sentence says what to do as well.
#[derive(Serialize, ts_rs::TS)]
pub struct Reception {
    /// Why wolfd says nothing to any agent here. Empty while it is on.
    pub silence: Vec<String>,
    pub agents: Vec<AgentReception>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct AgentReception {
    pub agent: String,
    /// It has sent an event from this project.
    pub is_heard: bool,
    /// It lets a hook put a shorter result in the place of a tool's own.
    pub replaces_output: bool,
    /// Why it will get nothing, [`Reception::silence`] included.
    pub obstacles: Vec<String>,
    /// Why it may get nothing.
    pub doubts: Vec<String>,
}

pub fn reception(home: &Home, project: &Project, now: Timestamp) -> Result<Reception> {
    let db = store::snapshot(home)?;
    let hooks = health::hooks(&db, &project.id)?;
    let runs_off = runs_off::latest(&db, &project.id)?;
    let mut problems = Vec::new();
    let registrations = harness::inspect(project, &mut problems);
    let silent_sessions = silence::find(home, project, &registrations, &hooks)
        .or_warn("the agents' sessions cannot be checked")
        .unwrap_or_default();

    let silence = why_silent(home, project, now);
    let mut agents = Vec::new();
    for agent in harness::hooked_agents() {
        let last_event_at = last_event_at(&hooks, agent);
        let (mut obstacles, mut doubts) = (silence.clone(), Vec::new());
        match registrations.iter().find(|one| silence::serves(one, agent)) {
            None => obstacles.push(format!(
                "There are no hooks for {agent} in this project. Run `wolfctl init --agent {agent}`."
            )),
            Some(registration) => {
                doubts.extend(
                    problems
                        .iter()
                        .filter(|text| text.contains(&registration.file))
                        .cloned(),
                );
                // An agent may withdraw its trust when the file changes.
                let is_proven = last_event_at > silence::registered_at(project, &registrations, agent);
                if !is_proven || silent_sessions.iter().any(|session| session.agent == agent) {
                    doubts.push(unproven(agent, registration));
                }
            }
        }
        if runs_off.contains_key(agent) {
            doubts.push(format!(
                "The latest run of {agent} had WOLF_OFF set. Start it without that."
            ));
        }
        agents.push(AgentReception {
            agent: agent.to_owned(),
            is_heard: last_event_at.is_some(),
            replaces_output: harness::agent_named(agent).is_some_and(|one| one.profile().abilities.replaces_output),
            obstacles,
            doubts,
        });
    }
    Ok(Reception { silence, agents })
}

fn last_event_at(hooks: &[HookHealth], agent: &str) -> Option<Timestamp> {
    let own = hooks.iter().filter(|hook| hook.agent == agent);
    own.map(|hook| hook.last_at).max()
}

fn unproven(agent: &str, registration: &Registration) -> String {
    let advice = silence::advice_for(agent, registration);
    format!(
        "Nothing shows that {agent} runs the hooks now in {}. {advice}",
        registration.file
    )
}

fn why_silent(home: &Home, project: &Project, now: Timestamp) -> Vec<String> {
    let mut reasons = Vec::new();
    if !project.config().enabled {
        let reason = "This project is silenced, because its setting `enabled` is false. \
                      `wolfctl config set enabled true` ends that.";
        reasons.push(reason.to_owned());
    }
    for off in switch::in_force(&Personal::new(home), Some(&project.id), now) {
        let (stretch, reach, command) = match off {
            Off::Project(stretch) => (stretch, "this project", "wolfctl on"),
            Off::All(stretch) => (stretch, "all projects", "wolfctl on --all"),
            Off::Run { .. } | Off::Shell => continue,
        };
        let until = stretch.until.map_or(String::new(), |end| {
            let end = end.to_zoned_datetime(TimeZone::system());
            format!(" until {}", end.strftime("%F %H:%M %Z"))
        });
        reasons.push(format!("wolfd is off for {reach}{until}. `{command}` switches it on."));
    }
    reasons
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::{files, throwaway};

    #[test]
    fn only_an_agent_that_some_registration_serves_is_free_of_obstacles_and_none_is_while_wolfd_is_off() {
        let (dir, project) = throwaway();
        let (home, now) = (Home::at(dir.path().join("home")), Timestamp::now());
        let hooks = r#"{"hooks":{"Stop":[{"hooks":[{"command":"/bin/wolf-hook"}]}]}}"#;
        files::replace(&project.root.join(".claude/settings.json"), hooks).unwrap();
        let unhindered = || {
            let mut agents = reception(&home, &project, now).unwrap().agents;
            agents.retain(|one| one.obstacles.is_empty());
            assert!(agents.iter().all(|unheard| !unheard.doubts.is_empty()));
            Vec::from_iter(agents.into_iter().map(|one| one.agent))
        };
        assert_eq!(unhindered(), ["claude", "grok"]);
        switch::off(&Personal::new(&home), None, None, now).unwrap();
        assert!(unhindered().is_empty());
    }
}
