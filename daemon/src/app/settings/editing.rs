//! Setting or removing one key in one file, with all else in the file left as it is.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::cst::CstObject;
use serde::Serialize;
use serde_json::{Value, json};

use super::keys::{self, Key, Kind, Owner, STATE_BUDGETS};
use super::listing::{Entry, Snapshot, Source};
use super::places::{Place, Places};
use super::{guarding, values};
use crate::error::Error;
use crate::project::config::{self, Config, Layer, SECTION};
use crate::project::files;
use crate::project::settings::Reading;
use crate::text::json;

const NEW_FILE: &str = "{\n  \"version\": 1\n}\n";

pub struct Change {
    name: String,
    /// `None` for a key that is no setting, which can only be removed.
    key: Option<Key>,
    /// `None` removes it.
    value: Option<Value>,
    owner: Owner,
    place: Place,
    file: PathBuf,
}

pub enum Outcome {
    Done(Box<Changed>),
    /// Nothing was written, because the change does this.
    NeedsPerson(&'static str),
}

#[derive(Serialize)]
pub struct Changed {
    /// False if the file already said so.
    pub changed: bool,
    pub layer: Source,
    pub written_to: PathBuf,
    /// As it applies now. `None` for a key that is no setting.
    #[serde(flatten)]
    pub setting: Option<Entry>,
    /// What else bears on its effect.
    pub notes: Vec<String>,
    pub problems: Vec<String>,
}

enum Writing {
    Written,
    Needless,
    Withheld(&'static str),
}

impl Change {
    /// Without a place, a project's key is the person's own for this project.
    pub fn set(places: &Places, name: &str, words: &[String], place: Option<Place>) -> Result<Self> {
        let key = Key::named(name)?;
        let root = places.project.map_or(Path::new("."), |project| &project.root);
        let value = values::parse(&key, words, root)?;
        Self::of_key(places, key, Some(value), place)
    }

    /// A misspelt key can be removed too, from the file that has it.
    pub fn unset(places: &Places, name: &str, place: Option<Place>) -> Result<Self> {
        let unknown = match Key::named(name) {
            Ok(key) => return Self::of_key(places, key, None, place),
            Err(unknown) => unknown,
        };
        let candidates = match place {
            Some(Place::Project) => vec![(Owner::Project, Place::Project)],
            Some(Place::Personal) => vec![(Owner::Project, Place::Personal)],
            Some(Place::User) => vec![(Owner::Project, Place::User), (Owner::User, Place::User)],
            None => vec![(Owner::Project, Place::Personal), (Owner::User, Place::User)],
        };
        for (owner, place) in candidates {
            let Ok(file) = places.file(place, owner) else { continue };
            let stray = Self {
                name: name.to_owned(),
                key: None,
                value: None,
                owner,
                place,
                file,
            };
            if stray.is_a_value_in_its_file() {
                return Ok(stray);
            }
        }
        if place.is_none() && Self::unset(places, name, Some(Place::Project)).is_ok() {
            let refusal = Error::usage(format!(
                "{name:?} is no setting, and only the project's own file holds it"
            ));
            bail!(refusal.hint("Add --project to remove it there."));
        }
        Err(unknown.into())
    }

    fn of_key(places: &Places, key: Key, value: Option<Value>, place: Option<Place>) -> Result<Self> {
        let place = match (key.owner, place) {
            (Owner::Project, place) => place.unwrap_or(Place::Personal),
            (Owner::User, None | Some(Place::User)) => Place::User,
            (Owner::User, Some(_)) => {
                let refusal = Error::usage(format!(
                    "{} is yours for all projects, and no project can set it",
                    key.name
                ));
                bail!(refusal.hint("Use --user, or no flag."));
            }
        };
        Ok(Self {
            name: key.name.clone(),
            file: places.file(place, key.owner)?,
            owner: key.owner,
            key: Some(key),
            value,
            place,
        })
    }

    fn is_a_value_in_its_file(&self) -> bool {
        // A file that cannot be read holds nothing that could be removed.
        let text = files::read(&self.file).ok().flatten().unwrap_or_default();
        let document = json::parse(&text).unwrap_or_default();
        keys::value_at(&document, &self.path()).is_some_and(|value| !value.is_object())
    }

    fn path(&self) -> Vec<&str> {
        let mut path = keys::path_of(&self.name);
        if self.owner == Owner::Project {
            path.insert(0, SECTION);
        }
        path
    }

    /// For a way in that cannot ask a person, and so refuses what needs one.
    pub fn apply_unasked(&self, places: &Places) -> Result<Box<Changed>> {
        match self.apply(places, None)? {
            Outcome::Done(changed) => Ok(changed),
            Outcome::NeedsPerson(loss) => {
                let refusal = Error::usage(format!("nothing was changed, because this {loss}"));
                bail!(refusal.hint("Use `wolfctl config` in your own terminal"))
            }
        }
    }

    /// `agreed` is what a person has said yes to, from an earlier [`Outcome::NeedsPerson`].
    pub fn apply(&self, places: &Places, agreed: Option<&str>) -> Result<Outcome> {
        let edit = |before: &str| -> Result<(Option<String>, Writing)> {
            let after = self.edited(before)?;
            if json::parse(&after)? == json::parse(before)? {
                return Ok((None, Writing::Needless));
            }
            Ok(match self.what_it_gives_up(places, before, &after)? {
                Some(loss) if agreed != Some(loss) => (None, Writing::Withheld(loss)),
                _ => (Some(after), Writing::Written),
            })
        };
        let writing = if self.place == Place::Project {
            places.require_project()?.edit(config::FILE, NEW_FILE, |before| {
                let (after, writing) = edit(before)?;
                Ok((after.unwrap_or_else(|| before.to_owned()), writing))
            })?
        } else {
            let personal = &places.personal;
            personal.edit(&self.file, |before| edit(before.unwrap_or("{}\n")))?
        };
        let changed = match writing {
            Writing::Withheld(loss) => return Ok(Outcome::NeedsPerson(loss)),
            Writing::Written => true,
            Writing::Needless => false,
        };

        let snapshot = Snapshot::of(places);
        Ok(Outcome::Done(Box::new(Changed {
            changed,
            layer: self.place.into(),
            written_to: self.file.clone(),
            setting: self.key.as_ref().map(|key| snapshot.entry(key)),
            notes: if changed {
                self.notes(&snapshot.config)
            } else {
                Vec::new()
            },
            problems: snapshot.problems(),
        })))
    }

    fn edited(&self, before: &str) -> Result<String> {
        let path = self.path();
        let document = json::parse(before)?;
        let mut after = before.to_owned();
        // It counts at the top level too, where it would override ours.
        if self.name == "enabled" && document.get("enabled").is_some() {
            after = with_value(&after, &["enabled"], self.value.as_ref())?;
        }
        if self.would_displace_default_budgets(&document) {
            let defaults = json!(Config::default().context.state_budgets);
            after = with_value(&after, &path[..path.len() - 1], Some(&defaults))?;
        }
        after = with_value(&after, &path, self.value.as_ref())?;
        let twice = || Error::config(format!("it gives {} or its section twice", self.name)).hint("Remove one.");
        ensure!(
            keys::value_at(&json::parse(&after)?, &path) == self.value.as_ref(),
            twice()
        );
        Ok(after)
    }

    /// In a project's file, a list of budgets takes the place of the default one.
    fn would_displace_default_budgets(&self, document: &Value) -> bool {
        let is_new_budget = self.value.is_some() && keys::is_within(&self.name, STATE_BUDGETS);
        let has_list = keys::value_at(&document[SECTION], &keys::path_of(STATE_BUDGETS)).is_some();
        is_new_budget && self.place == Place::Project && !has_list
    }

    fn what_it_gives_up(&self, places: &Places, before: &str, after: &str) -> Result<Option<&'static str>> {
        match self.owner {
            Owner::User => Ok(guarding::in_user_settings(
                &Reading::of_text(before),
                &Reading::of_text(after),
            )),
            Owner::Project => {
                let layer = |text: &str| Layer::of_person(&self.file, Ok(Some(text.to_owned())));
                guarding::in_layer(places, self.place, &layer(before), &layer(after))
            }
        }
    }

    fn notes(&self, config: &Config) -> Vec<String> {
        let mut notes = Vec::new();
        let name = self.name.as_str();
        if keys::is_within(name, "dashboard") && self.key.is_some() {
            notes.push("It applies from the daemon's next start: `wolfctl daemon restart`.".to_owned());
        }
        if self.key.as_ref().is_some_and(|key| key.kind == Kind::Folder) && self.value.is_some() {
            notes.push("Until root owns that folder and approves rules there, none is injected.".to_owned());
        }
        if keys::is_within(name, "anatomy") && self.place != Place::Project {
            notes.push(
                "It also shapes .wolf/anatomy.md when that is next written here. --project keeps a team's alike."
                    .to_owned(),
            );
        }
        if name == "anatomy.max_listed"
            && let Some(most @ 1..) = config.anatomy.max_files
        {
            notes.push(format!(
                "anatomy.max_files is {most}, and overrides it until that is set to 0."
            ));
        }
        if name == "context.session_digest_budget_tokens" && !config.context.budgets.is_empty() {
            let agents = Vec::from_iter(config.context.budgets.keys().map(String::as_str)).join(", ");
            notes.push(format!("context.budgets overrides it for {agents}."));
        }
        notes
    }
}

fn with_value(text: &str, path: &[&str], value: Option<&Value>) -> Result<String> {
    match value.and_then(|value| json::with_key_on_the_same_line(text, path, value)) {
        Some(edited) => Ok(edited),
        None => json::edit(text, |root| put(root, path, value)),
    }
}

/// `None` removes the key, and the sections that this empties.
fn put(object: &CstObject, path: &[&str], value: Option<&Value>) -> Result<()> {
    match (path, value) {
        ([], _) => {}
        ([key], Some(value)) => json::set(object, key, value),
        ([key], None) => remove(object, key),
        ([name, rest @ ..], Some(_)) => {
            let section = object.object_value_or_create(name);
            let section = section.with_context(|| Error::config(format!("its {name:?} is not an object")))?;
            put(&section, rest, value)?;
        }
        ([name, rest @ ..], None) => {
            if let Some(section) = object.object_value(name)
                && !section.properties().is_empty()
            {
                put(&section, rest, None)?;
                if section.properties().is_empty() {
                    remove(object, name);
                }
            }
        }
    }
    Ok(())
}

fn remove(object: &CstObject, key: &str) {
    if let Some(property) = object.get(key) {
        property.remove();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(before: &str, name: &str, value: Option<Value>) -> Result<String> {
        let change = Change {
            name: name.to_owned(),
            key: Key::find(name),
            value,
            owner: Owner::Project,
            place: Place::Project,
            file: PathBuf::new(),
        };
        change.edited(before)
    }

    #[test]
    fn setting_a_key_and_removing_it_gives_the_same_bytes() {
        let before = "\u{feff}{\r\n\t\"//\":  \"ours\",\r\n\t\"openwolf\": {\r\n\t\t\"theirs\": [1.50,2]\r\n\t}\r\n}";
        let name = "bash.governor.fold";
        let after = edited(before, name, Some(json!(false))).unwrap();
        assert!(
            after.contains("[1.50,2],\r\n\t\t\"bash\": {\r\n\t\t\t\"governor\""),
            "{after:?}"
        );
        assert_eq!(edited(&after, name, None).unwrap(), before);
    }

    #[test]
    fn an_object_on_one_line_stays_on_it() {
        let before = "\u{feff}{\"//\": \"é\", \"openwolf\": { \"x\": [1,  2] }}\n";
        let after = edited(before, "reads.fold", Some(json!(false))).unwrap();
        assert_eq!(after, before.replace("2]", r#"2], "reads": {"fold": false}"#));
        assert_eq!(edited(&after, "reads.fold", None).unwrap(), before);
    }

    #[test]
    fn what_is_not_understood_is_never_replaced() {
        for before in [
            "{\"openwolf\": {},}",
            "{ // mine\n}",
            r#"{"openwolf": {"reads": "mine"}}"#,
            r#"{"openwolf": {"reads": {"fold": true, "fold": true}}}"#,
        ] {
            assert!(edited(before, "reads.fold", Some(json!(false))).is_err(), "{before}");
        }
    }

    #[test]
    fn enabled_is_changed_at_the_top_level_too() {
        let after = edited(r#"{"enabled": false}"#, "enabled", Some(json!(true))).unwrap();
        assert!(Config::from_file(Ok(Some(after))).enabled);
    }

    #[test]
    fn one_files_budget_leaves_the_others_their_defaults() {
        let after = edited("{}", "context.state_budgets..wolf/STATUS.md", Some(json!(5))).unwrap();
        let budgets = Config::from_file(Ok(Some(after))).context.state_budgets;
        assert_eq!((budgets[".wolf/STATUS.md"], budgets[".wolf/cerebrum.md"]), (5, 2000));
    }
}
