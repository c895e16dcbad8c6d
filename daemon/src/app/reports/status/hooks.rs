//! Checks of the events that did arrive, and of those that were lost on the way.

use jiff::Timestamp;
use wolf_protocol::{Home, spill};

use super::findings::{Findings, RECENT, is_recent};
use crate::records::abrupt_end;
use crate::records::health::HookHealth;
use crate::text::count;

pub fn check_failures(hooks: &[HookHealth], now: Timestamp, findings: &mut Findings) {
    for hook in hooks {
        let HookHealth { agent, event, .. } = hook;
        if let Some(error) = &hook.last_error
            && hook.last_error_at.is_some_and(|at| is_recent(at, now))
        {
            findings.problems.push(format!(
                "{agent} {event} failed in the last hour ({error}). See `wolfctl daemon logs`."
            ));
        }
        if hook.last_missed_at.is_some_and(|at| is_recent(at, now)) {
            findings.problems.push(format!(
                "{agent} {event} missed its deadline in the last hour, and the agent went on without an answer."
            ));
        }
    }
}

pub fn check_drops(home: &Home, dropped: u64, now: Timestamp, findings: &mut Findings) {
    if abrupt_end::last_noticed(home).is_some_and(|at| is_recent(at, now)) {
        let note = "The daemon was restarted in the last hour after an abrupt end. Events that it had not stored by then \
                    are missing, and are not counted.";
        findings.notes.push(note.to_owned());
    }
    if last_drop(home).is_some_and(|at| is_recent(at, now)) {
        findings.problems.push(format!(
            "{} dropped, the latest in the last hour: the spill was full or damaged, or the database could not be written.",
            count(dropped as usize, "event")
        ));
    }
}

/// The file is absent until the first drop.
fn last_drop(home: &Home) -> Option<Timestamp> {
    let written = spill::drops_file(home).metadata().ok()?.modified().ok()?;
    written.try_into().ok()
}

pub fn check_clock(hooks: &[HookHealth], now: Timestamp, findings: &mut Findings) {
    if hooks.iter().any(|hook| hook.last_at.duration_since(now) > RECENT) {
        let note = "The clock was set back: some events are dated in the future. Hooks and jobs go on as usual.";
        findings.notes.push(note.to_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(number: i64) -> Timestamp {
        Timestamp::from_second(number * 60).unwrap()
    }

    fn failed_and_missed_at(at: Timestamp) -> [HookHealth; 1] {
        [HookHealth {
            agent: "codex".to_owned(),
            event: "Stop".to_owned(),
            count: 2,
            last_at: at,
            mean_latency_ms: None,
            max_latency_ms: None,
            errors: 1,
            last_error: Some("a panic".to_owned()),
            last_error_at: Some(at),
            missed_deadlines: 1,
            last_missed_at: Some(at),
        }]
    }

    #[test]
    fn an_error_and_a_missed_deadline_are_problems_for_an_hour() {
        let problems_at = |now| {
            let mut findings = Findings::default();
            check_failures(&failed_and_missed_at(minute(0)), now, &mut findings);
            findings.problems
        };
        assert_eq!(
            problems_at(minute(59)),
            [
                "codex Stop failed in the last hour (a panic). See `wolfctl daemon logs`.",
                "codex Stop missed its deadline in the last hour, and the agent went on without an answer."
            ]
        );
        assert!(problems_at(minute(60)).is_empty());
    }

    #[test]
    fn an_event_from_the_future_is_a_note_and_no_problem() {
        let mut findings = Findings::default();
        check_clock(&failed_and_missed_at(minute(30)), minute(0), &mut findings);
        assert!(findings.notes.is_empty());
        check_clock(&failed_and_missed_at(minute(61)), minute(0), &mut findings);
        assert_eq!((findings.notes.len(), findings.problems.len()), (1, 0));
    }
}
