//! The times for which someone has switched wolfd off. Past ones are kept, because an event may come long after it
//! was sent.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::files;
use crate::error::Error;
use crate::text;

const MOST_PAST_PAUSES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    /// A project's id. `None` for every project.
    pub project: Option<String>,
    pub since: Timestamp,
    /// `None` until it is lifted.
    pub until: Option<Timestamp>,
    /// Someone ended it, at `until`.
    #[serde(default)]
    pub was_lifted: bool,
}

impl Pause {
    /// Setting the clock back neither ends a pause nor brings back one that was lifted.
    fn covers(&self, time: Timestamp, now: Timestamp) -> bool {
        let has_begun = self.since <= time || self.since > now;
        match self.until {
            None => has_begun,
            Some(until) if self.was_lifted && until > now => false,
            Some(until) => has_begun && time < until,
        }
    }

    fn is_in_force(&self, now: Timestamp) -> bool {
        self.covers(now, now)
    }
}

/// The oldest first.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pauses {
    pauses: Vec<Pause>,
    /// Why the file was not used.
    #[serde(skip)]
    pub problem: Option<String>,
}

impl Pauses {
    pub fn read(file: &Path) -> Self {
        let text = files::read(file).map_err(anyhow::Error::from);
        text.and_then(|text| Self::parse(text.as_deref()))
            .unwrap_or_else(|error| Self {
                pauses: Vec::new(),
                problem: Some(format!(
                    "No `wolfctl off` holds, because {} cannot be read: {error:#}",
                    file.display()
                )),
            })
    }

    pub fn parse(text: Option<&str>) -> Result<Self> {
        let Some(text) = text else {
            return Ok(Self::default());
        };
        serde_json::from_str(text::without_bom(text)).map_err(|error| {
            Error::config(format!("it is damaged ({error})"))
                .hint("Remove it.")
                .into()
        })
    }

    fn of<'a>(&'a self, project: Option<&str>) -> impl Iterator<Item = &'a Pause> {
        let applies = move |pause: &&Pause| pause.project.is_none() || pause.project.as_deref() == project;
        self.pauses.iter().filter(applies)
    }

    /// The pauses that held for a project at some time. Without a project, those for all projects.
    pub fn covering<'a>(
        &'a self,
        project: Option<&str>,
        time: Timestamp,
        now: Timestamp,
    ) -> impl Iterator<Item = &'a Pause> {
        self.of(project).filter(move |pause| pause.covers(time, now))
    }

    pub fn is_off(&self, project: &str, now: Timestamp) -> bool {
        self.covering(Some(project), now, now).next().is_some()
    }

    pub fn one_began_between(&self, project: &str, earlier: Timestamp, later: Timestamp) -> bool {
        self.of(Some(project))
            .any(|pause| earlier < pause.since && pause.since <= later)
    }

    pub fn in_force(&self, now: Timestamp) -> impl Iterator<Item = &Pause> {
        self.pauses.iter().filter(move |pause| pause.is_in_force(now))
    }

    /// A pause of the same reach that is in force gets the new end.
    pub fn begin(&mut self, project: Option<&str>, until: Option<Timestamp>, now: Timestamp) {
        let is_same = |pause: &&mut Pause| pause.project.as_deref() == project && pause.is_in_force(now);
        match self.pauses.iter_mut().find(is_same) {
            Some(pause) => pause.until = until,
            None => self.pauses.push(Pause {
                project: project.map(str::to_owned),
                since: now,
                until,
                was_lifted: false,
            }),
        }
        self.drop_the_oldest(now);
    }

    /// Ends one project's own pause, or without a project every pause. Returns how many ended.
    pub fn lift(&mut self, project: Option<&str>, now: Timestamp) -> usize {
        let mut lifted = 0;
        for pause in &mut self.pauses {
            if pause.is_in_force(now) && (project.is_none() || pause.project.as_deref() == project) {
                pause.until = Some(now);
                pause.was_lifted = true;
                lifted += 1;
            }
        }
        lifted
    }

    fn drop_the_oldest(&mut self, now: Timestamp) {
        let past = self.pauses.len() - self.in_force(now).count();
        let mut excess = past.saturating_sub(MOST_PAST_PAUSES);
        self.pauses.retain(|pause| {
            let goes = excess > 0 && !pause.is_in_force(now);
            excess -= usize::from(goes);
            !goes
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn a_pause_ends_by_itself_and_still_covers_the_events_of_its_time() {
        let mut pauses = Pauses::default();
        pauses.begin(Some("a"), Some(at(20)), at(10));
        assert_eq!([19, 20].map(|now| pauses.is_off("a", at(now))), [true, false]);
        assert!(!pauses.is_off("b", at(15)));
        let was_off = |sent| pauses.covering(Some("a"), at(sent), at(99)).count();
        assert_eq!([9, 10, 19, 20].map(was_off), [0, 1, 1, 0]);
    }

    #[test]
    fn a_second_off_moves_the_end_and_keeps_the_start() {
        let mut pauses = Pauses::default();
        pauses.begin(None, None, at(10));
        pauses.begin(None, Some(at(30)), at(20));
        let in_force: Vec<_> = pauses.in_force(at(25)).map(|one| (one.since, one.until)).collect();
        assert_eq!(in_force, [(at(10), Some(at(30)))]);
    }

    #[test]
    fn a_project_cannot_lift_the_pause_of_all_but_all_lifts_its_own() {
        let mut pauses = Pauses::default();
        for project in [None, Some("a"), Some("b")] {
            pauses.begin(project, None, at(10));
        }
        assert_eq!(pauses.lift(Some("a"), at(11)), 1);
        assert!(pauses.is_off("a", at(12)));
        assert_eq!(pauses.lift(None, at(13)), 2);
        assert!(!pauses.is_off("b", at(13)));
    }

    #[test]
    fn a_clock_that_is_set_back_switches_nothing() {
        let mut pauses = Pauses::default();
        pauses.begin(Some("a"), None, at(10));
        assert!(pauses.is_off("a", at(5)));
        pauses.lift(Some("a"), at(20));
        assert_eq!([5, 15].map(|now| pauses.is_off("a", at(now))), [false, false]);
    }

    #[test]
    fn only_past_pauses_make_room() {
        let mut pauses = Pauses::default();
        pauses.begin(Some("lasting"), None, at(0));
        for start in 1..500 {
            pauses.begin(Some("brief"), Some(at(start + 1)), at(start));
        }
        assert_eq!(pauses.pauses.len(), MOST_PAST_PAUSES + 2);
        assert!(pauses.is_off("lasting", at(1000)));
    }
}
