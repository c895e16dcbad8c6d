//! What the checks find, and the verdict that follows.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

/// An error, a missed deadline or a drop is a problem for this long, and only a count afterwards.
pub const RECENT: SignedDuration = SignedDuration::from_hours(1);

/// Each is one or two sentences for a person.
#[derive(Default)]
pub struct Findings {
    /// What someone has to mend.
    pub problems: Vec<String>,
    /// Registered agents that have sent nothing yet, each with what to check.
    pub waiting: Vec<String>,
    /// What has happened and needs no action.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    /// Nothing is known to be wrong, but no event has shown that the hooks work.
    Waiting,
    Healthy,
    Problems,
}

impl Findings {
    pub fn health(&self, events: i64) -> Health {
        if !self.problems.is_empty() {
            Health::Problems
        } else if events == 0 {
            Health::Waiting
        } else {
            Health::Healthy
        }
    }
}

/// A time a little in the future counts too: the clock may have been set back since.
pub fn is_recent(time: Timestamp, now: Timestamp) -> bool {
    now.duration_since(time).abs() < RECENT
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_never_healthy_before_its_first_event() {
        assert_eq!(Findings::default().health(0), Health::Waiting);
        assert_eq!(Findings::default().health(1), Health::Healthy);
    }

    #[test]
    fn an_unused_agent_costs_no_health_and_a_problem_does() {
        let mut findings = Findings::default();
        findings.waiting.push("No event from codex.".to_owned());
        assert_eq!(findings.health(5), Health::Healthy);
        findings.problems.push("The disk is full.".to_owned());
        assert_eq!([findings.health(0), findings.health(5)], [Health::Problems; 2]);
    }
}
