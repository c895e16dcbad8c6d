//! `.wolf/config.json`, with OpenWolf's keys. Unknown keys are normal. A person's own files have the same form.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::declaring::{choice, section};
use crate::text;

pub const FILE: &str = ".wolf/config.json";
/// The keys sit under this one.
pub const SECTION: &str = "openwolf";
pub const MOST_LISTED: usize = 500;

/// What `init` writes. A test keeps it equal to the defaults below.
pub const TEMPLATE: &str = include_str!("../../../packaging/templates/config.json");

choice!(Governing { Replace = "replace", Fold = "fold", Suggest = "suggest", Off = "off" });
choice!(CapHints { Suggest = "suggest", Rewrite = "rewrite", Off = "off" });

choice!(Visibility { Quiet = "quiet", Verbose = "verbose", Off = "off" });
choice!(Duplicates { Warn = "warn", Deny = "deny", Off = "off" });

section! {
    Config {
        enabled: bool = true,
        context: Injection = Injection::default(),
        memory: Archiving = Archiving::default(),
        visibility: Display = Display::default(),
        cron: Cron = Cron::default(),
        anatomy: Anatomy = Anatomy::default(),
        reads: Reads = Reads::default(),
        bash: Bash = Bash::default(),
        /// Why a file was not used.
        #[serde(skip)]
        problem: Option<String> = None,
    }
}

section! {
    Injection {
        budgets: BTreeMap<String, usize> = BTreeMap::new(),
        session_digest_budget_tokens: usize = 1500,
        reinjection_interval: u32 = 25,
        reinjection_max_bytes: usize = 1024,
        state_budgets: BTreeMap<String, usize> = BTreeMap::from([
            (".wolf/cerebrum.md".to_owned(), 2000),
            (".wolf/STATUS.md".to_owned(), 1000),
        ]),
    }
}

section! {
    Archiving {
        consolidation_after_days: u16 = 7,
    }
}

section! {
    Display {
        mode: Visibility = Visibility::Quiet,
    }
}

section! {
    Cron {
        enabled: bool = true,
    }
}

section! {
    Anatomy {
        /// OpenWolf and earlier releases read this one. At 0 they add no lines of their own to a listing.
        max_files: Option<usize> = None,
        max_listed: Option<usize> = None,
        openwolf_format: bool = false,
        respect_gitignore: bool = true,
        exclude_patterns: Vec<String> = Vec::new(),
    }
}

section! {
    Reads {
        duplicate_mode: Duplicates = Duplicates::Warn,
        fold: bool = true,
        skeleton_hints: bool = true,
        outline_first: bool = false,
    }
}

section! {
    Bash {
        filter_mode: CapHints = CapHints::Suggest,
        governor: Governor = Governor::default(),
    }
}

section! {
    Governor {
        mode: Governing = Governing::Replace,
        fold: bool = true,
        threshold_tokens: u32 = 2000,
        families: BTreeMap<String, Governing> = BTreeMap::new(),
    }
}

impl Anatomy {
    pub fn most_listed(&self) -> usize {
        match self.max_files {
            Some(0) => self.max_listed.unwrap_or(0),
            Some(most) => most,
            None => self.max_listed.unwrap_or(MOST_LISTED),
        }
    }
}

#[derive(Deserialize)]
struct File {
    #[serde(default, rename = "openwolf")]
    _checked: Config,
    /// It belongs under `openwolf`, but whoever puts it here means the same.
    enabled: Option<bool>,
}

/// What one file says.
#[derive(Debug)]
pub struct Layer {
    /// All of it. Null if it is absent or no JSON.
    pub document: Value,
    /// What it has under `openwolf`. Nothing, if it has a mistake.
    pub values: Value,
    problem: Option<String>,
    is_shared: bool,
}

impl Layer {
    pub fn of_project(text: io::Result<Option<String>>) -> Self {
        Self::read(text, true, &format!("{FILE} is not used, so defaults apply"))
    }

    pub fn of_person(file: &Path, text: io::Result<Option<String>>) -> Self {
        Self::read(text, false, &format!("{} is not used", file.display()))
    }

    fn read(text: io::Result<Option<String>>, is_shared: bool, if_broken: &str) -> Self {
        let mut layer = Self {
            document: Value::Null,
            values: json!({}),
            problem: None,
            is_shared,
        };
        if let Err(error) = layer.take_in(text) {
            layer.problem = Some(format!("{if_broken}: {error}"));
        }
        layer
    }

    fn take_in(&mut self, text: io::Result<Option<String>>) -> Result<()> {
        let Some(text) = text? else { return Ok(()) };
        let text = text::without_bom(&text);
        self.document = text::json::parse_any(text)?;
        // Only the text gives a mistake's position. The error names its key too.
        let file: File = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))?;
        if self.document[SECTION].is_object() {
            self.values = self.document[SECTION].clone();
        }
        if file.enabled == Some(false) {
            self.values["enabled"] = false.into();
        }
        Ok(())
    }
}

/// Sections are merged key by key. Anything else is replaced, lists included.
fn lay_over(below: &mut Value, above: &Value) {
    match (below, above) {
        (Value::Object(below), Value::Object(above)) => {
            for (key, value) in above {
                lay_over(below.entry(key).or_insert(Value::Null), value);
            }
        }
        (below, above) => *below = above.clone(),
    }
}

impl Config {
    /// A file that cannot be read may have asked for silence.
    pub fn visibility(&self) -> Visibility {
        if self.enabled && self.problem.is_none() {
            self.visibility.mode
        } else {
            Visibility::Off
        }
    }

    /// Of a project's file alone.
    pub fn from_file(text: io::Result<Option<String>>) -> Self {
        Self::of(&[&Layer::of_project(text)])
    }

    /// Each layer overrides those before it.
    pub fn of(layers: &[&Layer]) -> Self {
        let mut merged = json!(Self::default());
        for layer in layers {
            // A project's list is whole, so that it can do without a default budget.
            if layer.is_shared && layer.values["context"].get("state_budgets").is_some() {
                merged["context"]["state_budgets"] = json!({});
            }
            lay_over(&mut merged, &layer.values);
        }
        let problems = Vec::from_iter(layers.iter().filter_map(|layer| layer.problem.as_deref()));
        Self {
            problem: (!problems.is_empty()).then(|| problems.join(". ")),
            // Each layer has been read by itself, so together they can be too.
            ..serde_json::from_value(merged).unwrap_or_default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::governor::Family;

    #[test]
    fn the_template_spells_out_the_defaults() {
        let mut written = Config::from_file(Ok(Some(TEMPLATE.to_owned())));
        for family in Family::ALL {
            assert_eq!(
                written.bash.governor.families[family.key()],
                family.mode(&Governor::default())
            );
        }
        written.bash.governor.families.clear();
        assert_eq!(written.anatomy.most_listed(), Anatomy::default().most_listed());
        (written.anatomy.max_files, written.anatomy.max_listed) = (None, None);
        assert_eq!(written, Config::default());
    }

    fn config(json: &str) -> Config {
        Config::from_file(Ok(Some(json.to_owned())))
    }

    #[test]
    fn a_choice_is_read_in_any_case_and_unknown_keys_are_passed_over() {
        let config = config(r#"{"openwolf": {"reads": {"duplicate_mode": " DENY ", "new": 1}}, "other": []}"#);
        assert_eq!(config.reads.duplicate_mode, Duplicates::Deny);
        assert!(config.reads.fold);
        assert_eq!(config.problem, None);
    }

    #[test]
    fn enabled_counts_at_the_top_level_too() {
        assert!(!config(r#"{"enabled": false, "openwolf": {"enabled": true}}"#).enabled);
        assert!(!config(r#"{"enabled": true, "openwolf": {"enabled": false}}"#).enabled);
    }

    fn with_own(shared: &str, own: &str) -> Config {
        let own = Layer::of_person(Path::new("mine.json"), Ok(Some(own.to_owned())));
        Config::of(&[&Layer::of_project(Ok(Some(shared.to_owned()))), &own])
    }

    #[test]
    fn a_person_overrides_only_the_keys_that_they_name() {
        let config = with_own(
            r#"{"enabled": false, "openwolf": {"reads": {"fold": false, "outline_first": true},
                "context": {"state_budgets": {".wolf/a.md": 1}}, "anatomy": {"exclude_patterns": ["a"]}}}"#,
            r#"{"openwolf": {"enabled": true, "reads": {"fold": true},
                "context": {"state_budgets": {".wolf/b.md": 2}}, "anatomy": {"exclude_patterns": ["b"]}}}"#,
        );
        assert!(config.enabled && config.reads.fold && config.reads.outline_first);
        assert_eq!(Vec::from_iter(config.context.state_budgets.into_values()), [1, 2]);
        assert_eq!(config.anatomy.exclude_patterns, ["b"]);
    }

    #[test]
    fn a_broken_file_costs_only_its_own_values() {
        let sound = r#"{"openwolf": {"reads": {"fold": false}}}"#;
        for (config, file) in [(with_own(sound, "{"), "mine.json"), (with_own("{", sound), FILE)] {
            assert!(!config.reads.fold);
            assert!(config.problem.unwrap().starts_with(file));
        }
    }

    #[test]
    fn a_mistake_is_named_by_its_cause() {
        for (json, cause) in [
            ("// mine\r\n{}", "comments are not allowed, so remove the one at line 1"),
            (
                "{\n\"é\": 1, // why\n\"b\": 2}",
                "comments are not allowed, so remove the one at line 2",
            ),
            ("{\"a\": 1 /* why */}", "comments are not allowed"),
            ("{}\n// mine", "comments are not allowed"),
            (r#"{"$schema": "https://x",}"#, "trailing comma"),
            ("{\0}\0", "save it as UTF-8"),
            (
                r#"{"openwolf": {"reads": {"fold": "false"}}}"#,
                "reads.fold: invalid type",
            ),
        ] {
            let problem = config(json).problem.unwrap();
            assert!(problem.contains(cause), "{problem}");
        }
    }

    #[test]
    fn a_broken_file_gives_the_defaults_and_silence() {
        let broken = config(r#"{"openwolf": {"anatomy": {"max_files": 9}, "visibility": {"mode": "loud"}}}"#);
        assert_eq!(broken.anatomy.most_listed(), 500);
        assert_eq!(broken.visibility(), Visibility::Off);
        assert!(broken.problem.unwrap().contains("is not one of quiet, verbose, off"));
        assert_eq!(Config::from_file(Ok(None)).visibility(), Visibility::Quiet);
    }
}
