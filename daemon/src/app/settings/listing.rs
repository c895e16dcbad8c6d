//! Each setting's value as it applies, and where it comes from.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Value, json};

use super::keys::{self, KEYS, Key, Owner};
use super::places::{Place, Places, Stated};
use super::strays::Strays;
use super::values;
use crate::error::Error;
use crate::project::config::{Config, Layer};
use crate::project::settings::{self, Reading};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "SettingSource")]
pub enum Source {
    Default,
    Project,
    User,
    Personal,
    /// The cautious value, which holds while a file has a mistake.
    Fallback,
}

impl From<Place> for Source {
    fn from(place: Place) -> Self {
        match place {
            Place::Project => Self::Project,
            Place::User => Self::User,
            Place::Personal => Self::Personal,
        }
    }
}

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
#[ts(rename = "Setting")]
pub struct Entry {
    pub key: String,
    /// Null where there is none.
    #[ts(type = "unknown")]
    pub value: Value,
    pub source: Source,
    /// The file that gives the value.
    pub file: Option<PathBuf>,
    #[ts(type = "unknown")]
    pub default: Value,
    pub takes: String,
    pub meaning: &'static str,
}

#[derive(Serialize)]
pub struct Listing {
    pub settings: Vec<Entry>,
    /// What is wrong in the files, such as a misspelt key.
    pub problems: Vec<String>,
}

/// All the files, read once.
pub(super) struct Snapshot {
    layers: Vec<Stated>,
    pub config: Config,
    user_file: PathBuf,
    user: Reading,
}

impl Snapshot {
    pub fn of(places: &Places) -> Self {
        let layers = places.layers();
        let user_file = settings::file(places.home);
        Self {
            config: Config::of(&Vec::from_iter(layers.iter().map(|stated| &*stated.layer))),
            layers,
            user: Reading::of_file(&user_file),
            user_file,
        }
    }

    pub fn entry(&self, key: &Key) -> Entry {
        let (value, source, file) = match key.owner {
            Owner::Project => self.of_project(key),
            Owner::User => self.of_user(key),
        };
        Entry {
            key: key.name.clone(),
            value,
            source,
            file,
            default: key.default_value(),
            takes: values::what_it_takes(key.kind),
            meaning: key.meaning,
        }
    }

    fn of_project(&self, key: &Key) -> (Value, Source, Option<PathBuf>) {
        let config = &self.config;
        if config.problem.is_some() && key.name == "visibility.mode" {
            return (json!(config.visibility()), Source::Fallback, None);
        }
        let value = match key.value_in(&json!(config)) {
            // Beside `max_files: 0`, no limit means no listing.
            Some(Value::Null) if key.name == "anatomy.max_listed" && config.anatomy.max_files == Some(0) => json!(0),
            Some(Value::Null) => key.default_value(),
            Some(value) => value.clone(),
            None if keys::is_within(&key.name, keys::STATE_BUDGETS) => Value::Null,
            None => key.default_value(),
        };
        let gives_it = |layer: &Layer| key.value_in(&layer.values).is_some();
        match self.layers.iter().rfind(|stated| gives_it(&stated.layer)) {
            Some(stated) => (value, stated.place.into(), Some(stated.file.clone())),
            None => (value, Source::Default, None),
        }
    }

    fn of_user(&self, key: &Key) -> (Value, Source, Option<PathBuf>) {
        let value_in = |settings| key.value_in(&json!(settings)).cloned().unwrap_or_default();
        let value = value_in(self.user.in_effect(&self.user_file));
        if value != value_in(self.user.as_written()) {
            (value, Source::Fallback, None)
        } else if key.value_in(&self.user.understood).is_some() {
            (value, Source::User, Some(self.user_file.clone()))
        } else {
            (value, Source::Default, None)
        }
    }

    pub fn problems(&self) -> Vec<String> {
        let mut problems = Vec::from_iter(self.config.problem.clone());
        problems.extend(Strays::in_layers(&self.layers).mistakes);
        problems.extend(self.user.in_effect(&self.user_file).problem);
        problems
    }

    fn keys(&self) -> Vec<Key> {
        let mut all = KEYS.clone();
        let state_files = self.config.context.state_budgets.keys();
        all.extend(state_files.map(|path| Key::of_state_file(path)));
        let order = |key: &Key| (key.owner == Owner::User, key.name.clone());
        all.sort_by_key(order);
        all
    }
}

impl Places<'_> {
    pub fn list(&self) -> Listing {
        let snapshot = Snapshot::of(self);
        Listing {
            settings: snapshot.keys().iter().map(|key| snapshot.entry(key)).collect(),
            problems: snapshot.problems(),
        }
    }

    /// The setting of this name, or those in the section of this name.
    pub fn get(&self, name: &str) -> Result<Listing, Error> {
        let snapshot = Snapshot::of(self);
        let mut chosen = snapshot.keys();
        chosen.retain(|key| keys::is_within(&key.name, name));
        if chosen.is_empty() {
            chosen.push(Key::named(name)?);
        }
        Ok(Listing {
            settings: chosen.iter().map(|key| snapshot.entry(key)).collect(),
            problems: snapshot.problems(),
        })
    }
}
