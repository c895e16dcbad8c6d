//! `settings.json` in the user's own folder: what no repository may decide.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};
use wolf_protocol::Home;

use super::config::Config;
use super::declaring::{choice, section};
use super::files;
use super::watched::Watched;
use crate::text::{self, json, regex, spelling};

const FILE: &str = "settings.json";
/// JSON has no comments, so people use keys of this form.
pub const REMARK: &str = r"^(//|#|\$schema$|[$_]?comment$)";

choice!(UpdateMode { Compatible = "compatible", All = "all", Notify = "notify", Off = "off" });
choice!(Trust { Notes = "notes", Reviewed = "reviewed" });

section! {
    Settings {
        rules: Rules = Rules::default(),
        dashboard: Dashboard = Dashboard::default(),
        updates: Updates = Updates::default(),
        budget: Budget = Budget::default(),
        governor: Governor = Governor::default(),
        /// What is wrong with the file, and how to mend it.
        #[serde(skip)]
        problem: Option<String> = None,
    }
}

section! {
    Rules {
        trust: Trust = Trust::Notes,
        accept_native: bool = false,
        store: Option<PathBuf> = None,
    }
}

section! {
    Dashboard {
        enabled: bool = true,
        port: u16 = 18791,
    }
}

section! {
    Updates {
        mode: UpdateMode = UpdateMode::Compatible,
    }
}

section! {
    Budget {
        daily_usd: Option<Dollars> = None,
        weekly_usd: Option<Dollars> = None,
    }
}

section! {
    Governor {
        experiment: bool = false,
    }
}

/// More than nothing.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "Value")]
pub struct Dollars(f64);

impl TryFrom<Value> for Dollars {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value.as_f64() {
            Some(dollars) if dollars > 0.0 => Ok(Self(dollars)),
            _ => Err("write dollars as a plain number above 0, such as 20, or null for no budget"),
        }
    }
}

impl From<Dollars> for f64 {
    fn from(dollars: Dollars) -> Self {
        dollars.0
    }
}

pub fn file(home: &Home) -> PathBuf {
    home.dir().join(FILE)
}

pub fn is_remark(key: &str) -> bool {
    regex!(REMARK).is_match(key)
}

impl Settings {
    /// What was not understood may have asked for this.
    fn be_strict(&mut self) {
        self.rules.trust = Trust::Reviewed;
        self.rules.accept_native = false;
        if self.updates.mode != UpdateMode::Off {
            self.updates.mode = UpdateMode::Notify;
        }
    }
}

/// The file key by key, so that one mistake does not undo the other settings.
#[derive(Default)]
pub struct Reading {
    pub understood: Value,
    /// Each with its remedy.
    mistakes: Vec<String>,
}

impl Reading {
    pub fn of_file(path: &Path) -> Self {
        Self::after(|reading| reading.take_file(path))
    }

    pub fn of_text(text: &str) -> Self {
        Self::after(|reading| reading.take_text(text))
    }

    fn after(take: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let mut reading = Self::default();
        if let Err(error) = take(&mut reading) {
            reading.mistakes.push(format!("{error:#}"));
        }
        reading
    }

    /// As if there were no mistake.
    pub fn as_written(&self) -> Settings {
        // Each key has been read by itself, so together they can be too.
        serde_json::from_value(self.understood.clone()).unwrap_or_default()
    }

    /// `path` is what a problem calls the file.
    pub fn in_effect(&self, path: &Path) -> Settings {
        let mut settings = self.as_written();
        if !self.mistakes.is_empty() {
            settings.be_strict();
            settings.problem = Some(format!(
                "Only reviewed rules apply until {} is mended: {}",
                path.display(),
                self.mistakes.join("; ")
            ));
        }
        settings
    }

    fn take_file(&mut self, path: &Path) -> Result<()> {
        let Some(text) = files::read(path)? else {
            ensure!(
                !path.is_symlink(),
                "it is a link to a file that is gone; restore that, or remove the link"
            );
            return Ok(());
        };
        self.take_text(&text)
    }

    fn take_text(&mut self, text: &str) -> Result<()> {
        let document = json::parse(text)?;
        for (section, content) in without_remarks(&document) {
            self.take_section(section, content);
        }
        if self.mistakes.is_empty() && !text::without_bom(text).trim().is_empty() {
            // Only the text shows a key that is given twice, where the later one would win unnoticed.
            if let Err(error) = serde_json::from_str::<Settings>(text::without_bom(text)) {
                self.mistakes.push(format!("{error}; give each key once"));
            }
        }
        Ok(())
    }

    fn take_section(&mut self, section: &str, content: &Value) {
        let keys = without_remarks(content);
        let defaults = json!(Settings::default());
        let is_known = defaults.get(section).is_some();
        if !content.is_object() || (!is_known && keys.is_empty()) {
            self.mistakes.push(not_a_setting(section, section));
        }
        for (key, value) in keys {
            let name = format!("{section}.{key}");
            if defaults[section].get(key).is_none() {
                self.mistakes.push(not_a_setting(&name, key));
            } else if let Err(error) = serde_json::from_value::<Settings>(json!({ section: { key: value } })) {
                self.mistakes
                    .push(format!("{name} cannot be {value}: {error}{}", choices_for(key, value)));
            } else {
                self.understood[section][key] = value.clone();
            }
        }
    }
}

/// None, if it is not an object.
fn without_remarks(object: &Value) -> Vec<(&str, &Value)> {
    let fields = object.as_object().into_iter().flat_map(Map::iter);
    let fields = fields.map(|(key, value)| (key.as_str(), value));
    fields.filter(|(key, _)| !is_remark(key)).collect()
}

/// The error for a wrong word lists the right ones, but that for another type does not.
fn choices_for(key: &str, value: &Value) -> &'static str {
    if key == "trust" && !value.is_string() {
        return r#", "notes" or "reviewed""#;
    }
    ""
}

fn not_a_setting(name: &str, last_part: &str) -> String {
    let of_projects = json!(Config::default());
    if of_projects.pointer(&format!("/{}", name.replace('.', "/"))).is_some() {
        return format!("{name:?} is a setting of projects, so remove it and use `wolfctl config set --user`");
    }
    let names = names();
    let all = || names.iter().map(String::as_str);
    let letters = text::letters(last_part);
    let is_named_in_part = |known: &&str| known.split('.').any(|part| letters == text::letters(part));
    let nearest = spelling::nearest(name, all()).expect("there are settings");
    let close = nearest.is_close.then_some(nearest.name);
    let Some(meant) = close.or_else(|| all().find(is_named_in_part)) else {
        let (nearest, all) = (nearest.name, Vec::from_iter(all().map(spelt_out)).join(", "));
        return format!("{name:?} is no setting (the nearest is {nearest}), so remove it or write one of {all}");
    };
    let cause = if last_part.contains('.') {
        ", because a key cannot hold a dot"
    } else if spelling::is_misplaced(name, meant) {
        ", because it is in the wrong place"
    } else {
        ""
    };
    format!(
        "{name:?} is not understood{cause} (the nearest is {meant}), so write it as {}",
        spelt_out(meant)
    )
}

/// Each with its section and a dot before it.
fn names() -> Vec<String> {
    let defaults = json!(Settings::default());
    let mut names = Vec::new();
    for (section, content) in without_remarks(&defaults) {
        names.extend(
            without_remarks(content)
                .iter()
                .map(|(key, _)| format!("{section}.{key}")),
        );
    }
    names
}

fn spelt_out(name: &str) -> String {
    let (section, key) = name.split_once('.').unwrap_or_default();
    format!("{{{section:?}: {{{key:?}: …}}}}")
}

pub struct UserSettings {
    path: PathBuf,
    watched: Watched<Settings>,
}

impl UserSettings {
    pub fn new(home: &Home) -> Self {
        Self {
            path: file(home),
            watched: Watched::new(home.dir(), FILE),
        }
    }

    pub fn get(&self) -> Arc<Settings> {
        // This file is the user's own and may be a link to anywhere, so it is read here without confinement.
        self.watched
            .get(|_, _| Reading::of_file(&self.path).in_effect(&self.path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(json: &str) -> Arc<Settings> {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join(FILE), json).unwrap();
        UserSettings::new(&Home::at(dir.path())).get()
    }

    #[test]
    fn keys_that_are_left_out_keep_their_defaults() {
        let settings = settings(r#"{"dashboard": {"port": 1234}}"#);
        assert_eq!(settings.dashboard.port, 1234);
        assert!(settings.dashboard.enabled);
        assert_eq!(settings.rules.trust, Trust::Notes);
    }

    #[test]
    fn every_key_and_a_remark_are_understood() {
        let settings = settings(
            r#"{"//": "mine", "rules": {"trust": "Reviewed", "accept_native": true, "store": null},
            "dashboard": {"enabled": false, "port": 1}, "updates": {"mode": "all"}}"#,
        );
        assert_eq!(settings.problem, None);
        assert!(settings.rules.accept_native && settings.rules.trust == Trust::Reviewed);
    }

    #[test]
    fn a_near_miss_gets_the_strictest_trust_and_a_remedy() {
        let right_way = r#"{"rules": {"trust": …}}"#;
        for (json, remedy) in [
            (r#"{"rules": {"Trust": "reviewed"}}"#, right_way),
            (r#"{"Rules": {"trust": "reviewed"}}"#, right_way),
            (r#"{"rule": {"trust": "reviewed"}}"#, right_way),
            (r#"{"rules": {"trsut": "reviewed"}}"#, right_way),
            (r#"{"rules.trust": "reviewed"}"#, right_way),
            (r#"{"trust": "reviewed"}"#, right_way),
            (r#"{"rules.trust": "reviewed"}"#, "cannot hold a dot"),
            (r#"{"trust": "reviewed"}"#, "in the wrong place"),
            ("{} // mine", "comments are not allowed"),
            (r#"{"rules": "reviewed"}"#, right_way),
            (r#"{"rules": ["reviewed"]}"#, right_way),
            (r#"{"openwolf": {"rules": {"trust": "reviewed"}}}"#, right_way),
            (r#"{"dashboard": {"trust": "reviewed"}}"#, right_way),
            (r#"{"budget": {"dayly_usd": 5}}"#, "the nearest is budget.daily_usd"),
            (r#"{"visibility": {"mode": "off"}}"#, "wolfctl config set --user"),
            (r#"{"rules": {"trust": "reviewd"}}"#, "notes, reviewed"),
            (r#"{"rules": {"trust": true}}"#, r#""notes" or "reviewed""#),
            (r#"{"rules": {"trust": null}}"#, r#""notes" or "reviewed""#),
            (r#"{"rules": {"trust": "reviewed"}, "rules": {}}"#, "give each key once"),
            (r#"{"rules": {"trust": "reviewed",}}"#, "line 1 column"),
        ] {
            let settings = settings(json);
            assert_eq!(settings.rules.trust, Trust::Reviewed, "{json}");
            assert_eq!(settings.updates.mode, UpdateMode::Notify);
            assert!(settings.problem.as_ref().unwrap().contains(remedy), "{settings:?}");
        }
    }

    #[test]
    fn a_mistake_switches_nothing_back_on() {
        let settings = settings(r#"{"dashboard": {"enabled": false, "prot": 1}, "updates": {"mode": "off"}}"#);
        assert!(!settings.dashboard.enabled && settings.problem.is_some());
        assert_eq!(settings.updates.mode, UpdateMode::Off);
    }

    #[test]
    fn a_budget_is_a_number_above_zero_or_null() {
        let budget = settings(r#"{"budget": {"daily_usd": 20, "weekly_usd": null}}"#)
            .budget
            .clone();
        assert_eq!((budget.daily_usd, budget.weekly_usd), (Some(Dollars(20.0)), None));
        for wrong in ["0", "-5", r#""$20""#] {
            let settings = settings(&format!(r#"{{"budget": {{"daily_usd": {wrong}}}}}"#));
            assert!(settings.problem.as_ref().unwrap().contains("a plain number above 0"));
        }
    }
}
