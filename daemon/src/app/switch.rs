//! Switching wolfd off and on, for a project or for all, and saying what holds.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{Span, Timestamp, ZonedDateTime};
use serde::Serialize;

use crate::error::Error;
use crate::project::pauses::{Pause, Pauses};
use crate::project::personal::Personal;

const HOW_TO_WRITE: &str = "write a number and a unit, such as 30m, 1h, 1h30m or 2d";

/// One reason for which wolfd is off.
#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
#[serde(tag = "scope", rename_all = "lowercase")]
pub enum Off {
    /// By `wolfctl off`.
    Project(Stretch),
    /// By `wolfctl off --all`.
    All(Stretch),
    /// An agent's latest event came with `WOLF_OFF`.
    Run {
        agent: String,
        #[ts(as = "String")]
        at: Timestamp,
    },
    /// `WOLF_OFF` is set where the question was asked, so an agent that starts there gets it.
    Shell,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Stretch {
    #[ts(as = "String")]
    pub since: Timestamp,
    /// `None` until someone switches it on.
    #[ts(as = "Option<String>")]
    pub until: Option<Timestamp>,
}

impl Off {
    fn of(pause: &Pause) -> Self {
        let stretch = Stretch {
            since: pause.since,
            until: pause.until,
        };
        match pause.project {
            Some(_) => Self::Project(stretch),
            None => Self::All(stretch),
        }
    }

    pub fn of_runs(latest: BTreeMap<String, Timestamp>) -> impl Iterator<Item = Self> {
        latest.into_iter().map(|(agent, at)| Self::Run { agent, at })
    }
}

/// The pauses in force for the project of this id. Without one, only that of all projects.
pub fn in_force(personal: &Personal, project: Option<&str>, now: Timestamp) -> Vec<Off> {
    personal.pauses().covering(project, now, now).map(Off::of).collect()
}

/// For the project of this id, or else for all. It holds at once for whoever shares `personal`.
pub fn off(personal: &Personal, project: Option<&str>, until: Option<Timestamp>, now: Timestamp) -> Result<()> {
    change(personal, |pauses| pauses.begin(project, until, now))
}

/// Ends the pause of the project of this id, or else every pause. Returns how many ended.
pub fn on(personal: &Personal, project: Option<&str>, now: Timestamp) -> Result<usize> {
    // With nothing to end, even a sandbox can say so.
    let mut pauses = Pauses::read(&personal.pauses_file());
    if pauses.problem.is_none() && pauses.lift(project, now) == 0 {
        return Ok(0);
    }
    change(personal, |pauses| pauses.lift(project, now))
}

fn change<T>(personal: &Personal, change: impl Fn(&mut Pauses) -> T) -> Result<T> {
    personal.edit(&personal.pauses_file(), |text| {
        let mut pauses = Pauses::parse(text)?;
        let outcome = change(&mut pauses);
        Ok((Some(serde_json::to_string_pretty(&pauses)?), outcome))
    })
}

/// When a pause of this length ends.
pub fn end_after(length: &str, now: &ZonedDateTime) -> Result<Timestamp, Error> {
    let refusal = |why: &str| Error::usage(format!("{length:?} {why}: {HOW_TO_WRITE}"));
    let Ok(span) = length.trim().to_lowercase().parse::<Span>() else {
        return Err(refusal("is no length of time"));
    };
    if !span.is_positive() {
        return Err(refusal("is not above zero"));
    }
    match now.checked_add(span) {
        Ok(end) => Ok(end.timestamp()),
        Err(_) => Err(refusal("is too long")),
    }
}

/// Whether this value of `WOLF_OFF` asks for it.
pub fn is_asked_by(value: &str) -> bool {
    !matches!(value.trim().to_lowercase().as_str(), "" | "0" | "false" | "no" | "off")
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;
    use wolf_protocol::Home;

    use super::*;

    fn seconds(length: &str) -> Result<i64, String> {
        let now = Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC);
        let end = end_after(length, &now).map_err(|error| error.to_string())?;
        Ok(end.as_second())
    }

    #[test]
    fn a_length_is_read_as_people_write_it() {
        let lengths = ["90s", "30m", "30 min", "1H", "1h30m", "1.5h", " 2 hours ", "1d", "1w"];
        let expected = [90, 1800, 1800, 3600, 5400, 5400, 7200, 86_400, 604_800];
        assert_eq!(lengths.map(|length| seconds(length).unwrap()), expected);
    }

    #[test]
    fn a_bad_length_is_refused_with_its_cause_and_an_example() {
        for (length, cause) in [
            ("", "no length"),
            ("30", "no length"),
            ("soon", "no length"),
            ("1x", "no length"),
            ("0m", "not above zero"),
            ("-1h", "not above zero"),
            ("1h ago", "not above zero"),
            ("19000y", "too long"),
        ] {
            let refusal = seconds(length).unwrap_err();
            assert!(refusal.contains(cause) && refusal.contains("1h30m"), "{refusal}");
        }
    }

    #[test]
    fn a_damaged_record_is_named_and_not_overwritten() {
        let dir = tempfile::tempdir().unwrap();
        let (personal, now) = (Personal::new(&Home::at(dir.path())), Timestamp::now());
        off(&personal, Some("a"), None, now).unwrap();
        assert_eq!(in_force(&personal, Some("a"), now).len(), 1);
        std::fs::write(personal.pauses_file(), "{").unwrap();
        assert!(off(&personal, None, None, now).is_err() && on(&personal, None, now).is_err());
        assert_eq!(std::fs::read_to_string(personal.pauses_file()).unwrap(), "{");
    }

    #[test]
    fn the_variable_is_set_by_anything_but_a_no() {
        assert!(["1", "true", "YES"].into_iter().all(is_asked_by));
        assert!(!["", "0", "False", " no ", "Off"].into_iter().any(is_asked_by));
    }
}
