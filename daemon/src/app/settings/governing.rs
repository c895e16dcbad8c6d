//! The settings that decide what is done to a tool's result, as one list of switches.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::editing::Change;
use super::keys::{self, KEYS, Key, Kind, Owner};
use super::listing::{Entry, Snapshot};
use super::places::Places;
use crate::error::Error;
use crate::governor::Family;
use crate::project::config::{Governing, Governor};

const MODE: &str = "bash.governor.mode";
const FOLD: &str = "bash.governor.fold";
/// Keys and sections, in the order in which they are shown.
const GOVERNING: [&str; 10] = [
    MODE,
    "bash.governor.threshold_tokens",
    FOLD,
    "reads.fold",
    "bash.governor.families",
    "bash.filter_mode",
    "reads.duplicate_mode",
    "reads.skeleton_hints",
    "reads.outline_first",
    "governor.experiment",
];

#[derive(Serialize, ts_rs::TS)]
pub struct GovernorSetting {
    #[serde(flatten)]
    pub entry: Entry,
    /// The words that it takes. Empty for a flag or a number.
    pub choices: Vec<String>,
    /// It is saved for all of the user's projects, and not for one.
    pub is_for_all_projects: bool,
    /// Why its value does not hold in full, if it does not.
    pub limit: Option<String>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct GovernorSettings {
    pub settings: Vec<GovernorSetting>,
    /// What is wrong in the files, such as a misspelt key.
    pub problems: Vec<String>,
}

fn governing_keys() -> impl Iterator<Item = &'static Key> {
    let within = |section| KEYS.iter().filter(move |key| keys::is_within(&key.name, section));
    GOVERNING.into_iter().flat_map(within)
}

impl Places<'_> {
    pub fn governor_settings(&self) -> GovernorSettings {
        let snapshot = Snapshot::of(self);
        let mut settings = Vec::new();
        for key in governing_keys() {
            let entry = snapshot.entry(key);
            settings.push(GovernorSetting {
                choices: match key.kind {
                    Kind::Word(words) => words.iter().map(|&word| word.to_owned()).collect(),
                    _ => Vec::new(),
                },
                is_for_all_projects: key.owner == Owner::User,
                limit: limit_on(&entry, &snapshot.config.bash.governor),
                entry,
            });
        }
        GovernorSettings {
            settings,
            problems: snapshot.problems(),
        }
    }

    /// As `wolfctl config set`, or as `unset` without a value. `may_reach_all` allows a key that all projects share.
    pub fn change_governor_setting(&self, name: &str, value: Option<String>, may_reach_all: bool) -> Result<()> {
        let at_a_terminal = |why: String| Error::usage(why).hint("Use `wolfctl config` in your own terminal");
        let Some(key) = governing_keys().find(|key| key.name == name) else {
            return Err(at_a_terminal(format!("{name:?} is none of the governor's settings")).into());
        };
        if key.owner == Owner::User && !may_reach_all {
            return Err(at_a_terminal(format!("{name} holds for all projects, and this link opens only one")).into());
        }
        let change = match value {
            Some(word) => Change::set(self, name, &[word], None)?,
            None => Change::unset(self, name, None)?,
        };
        change.apply_unasked(self)?;
        Ok(())
    }
}

/// The governor's own mode is the most that any other switch of shell output can ask for.
fn limit_on(entry: &Entry, governor: &Governor) -> Option<String> {
    let word = |mode: Governing| json!(mode).as_str().unwrap_or_default().to_owned();
    let mode = word(governor.mode);
    if entry.key == FOLD {
        let is_idle = governor.fold && !Family::ALL.iter().any(|family| family.is_folded(governor));
        return is_idle.then(|| "No shell output is folded, because no family's mode allows it.".to_owned());
    }
    let family = Family::ALL
        .into_iter()
        .find(|&family| keys::family_key(family) == entry.key)?;
    let in_force = word(family.mode(governor));
    (entry.value != in_force.as_str()).then(|| format!("It acts as {in_force}, because `{MODE}` is {mode}."))
}

#[cfg(test)]
mod tests {
    use wolf_protocol::Home;

    use super::super::Source;
    use super::*;
    use crate::project::throwaway;

    fn setting(places: &Places, name: &str) -> GovernorSetting {
        let mut settings = places.governor_settings().settings.into_iter();
        settings.find(|setting| setting.entry.key == name).unwrap()
    }

    #[test]
    fn a_change_is_personal_and_the_governors_mode_limits_a_familys() {
        let (dir, project) = throwaway();
        let home = Home::at(dir.path().join("home"));
        let places = Places::new(&home, Some(&project));
        let search = "bash.governor.families.grep_flood";
        assert_eq!(setting(&places, search).limit, None);
        places
            .change_governor_setting(MODE, Some("off".to_owned()), false)
            .unwrap();
        assert_eq!(setting(&places, MODE).entry.source, Source::Personal);
        assert_eq!(
            setting(&places, search).limit.unwrap(),
            "It acts as off, because `bash.governor.mode` is off."
        );
        assert!(setting(&places, FOLD).limit.is_some());
        places.change_governor_setting(MODE, None, false).unwrap();
        assert_eq!(setting(&places, MODE).entry.source, Source::Default);
    }

    #[test]
    fn no_other_key_is_changed_this_way_nor_one_for_all_projects_from_a_single_one() {
        let (dir, project) = throwaway();
        let home = Home::at(dir.path().join("home"));
        let places = Places::new(&home, Some(&project));
        let change = |name, may_reach_all| places.change_governor_setting(name, Some("true".to_owned()), may_reach_all);
        assert!(change("enabled", true).is_err() && change("rules.accept_native", true).is_err());
        assert!(change("governor.experiment", false).is_err());
        assert!(change("governor.experiment", true).is_ok());
    }

    #[test]
    fn every_key_of_the_governor_and_of_reads_is_among_them() {
        let is_meant = |key: &&Key| {
            ["bash", "reads", "governor"]
                .iter()
                .any(|one| keys::is_within(&key.name, one))
        };
        assert_eq!(governing_keys().count(), KEYS.iter().filter(is_meant).count());
    }
}
