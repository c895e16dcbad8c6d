//! The table of settings. Their defaults stay with the types that they are read into, and a test holds the two together.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::error::Error;
use crate::governor::Family;
use crate::harness::AGENTS;
use crate::project::config::{CapHints, Config, Duplicates, Governing, Governor, MOST_LISTED, Visibility};
use crate::project::settings::{Settings, Trust, UpdateMode};
use crate::text::spelling::{self, Nearest};

/// The one setting whose keys are free: paths in `.wolf/`.
pub const STATE_BUDGETS: &str = "context.state_budgets";
pub const STATE_BUDGET: Kind = Kind::Whole { least: 0, most: LARGE };
pub const STATE_BUDGET_MEANING: &str = "Tokens past which a write to this file gives a warning";

/// What OpenWolf's releases write or read in a project's file, and wolfd does not use. Some are whole sections.
const OPENWOLFS_OWN: [&str; 18] = [
    "agents",
    "anatomy.auto_scan_on_init",
    "anatomy.max_description_length",
    "anatomy.rescan_interval_hours",
    "buglog",
    "cerebrum",
    "cron.api_key_env",
    "cron.dead_letter_enabled",
    "cron.heartbeat_interval_minutes",
    "cron.max_retry_attempts",
    "cron.use_claude_p",
    "daemon",
    "dashboard",
    "designqc",
    "handoff",
    "memory.max_entries_before_consolidation",
    "token_audit",
    "updates",
];

const LARGE: u64 = u32::MAX as u64;
const COUNT: Kind = Kind::Whole { least: 0, most: LARGE };

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Flag,
    Whole { least: u64, most: u64 },
    Word(&'static [&'static str]),
    Patterns,
    Dollars,
    Folder,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    /// It stands in `.wolf/config.json`, and a person may lay their own value over that.
    Project,
    /// It stands in `settings.json`. No repository may decide it.
    User,
}

#[derive(Clone, Debug)]
pub struct Key {
    /// With dots.
    pub name: String,
    pub kind: Kind,
    pub owner: Owner,
    pub meaning: &'static str,
}

#[rustfmt::skip]
const OF_PROJECTS: [(&str, Kind, &str); 20] = [
    ("enabled", Kind::Flag, "False silences everything, approved blocks included"),
    ("visibility.mode", Kind::Word(Visibility::WORDS), "How much wolfd tells you of its work"),
    ("bash.filter_mode", Kind::Word(CapHints::WORDS), "The hint before a test or a build"),
    ("bash.governor.mode", Kind::Word(Governing::WORDS), "The most that is done to any shell output"),
    ("bash.governor.fold", Kind::Flag, "Fold shell output and searches"),
    ("bash.governor.threshold_tokens", COUNT, "Shorter output is never condensed"),
    ("reads.fold", Kind::Flag, "Fold reads"),
    ("reads.duplicate_mode", Kind::Word(Duplicates::WORDS), "What is done about a repeated read"),
    ("reads.skeleton_hints", Kind::Flag, "Give a large file's whole symbol map"),
    ("reads.outline_first", Kind::Flag, "Serve a large file's outline in place of its first read"),
    ("anatomy.max_listed", COUNT, "Files in the committed listing"),
    ("anatomy.max_files", COUNT, "The same limit as OpenWolf reads it. Above 0, it overrides max_listed"),
    ("anatomy.openwolf_format", Kind::Flag, "Commit OpenWolf's full format"),
    ("anatomy.respect_gitignore", Kind::Flag, "Honour ignore files"),
    ("anatomy.exclude_patterns", Kind::Patterns, "More to leave out of the index, as lines of a .gitignore"),
    ("context.session_digest_budget_tokens", COUNT, "The most that a session's start is given"),
    ("context.reinjection_interval", COUNT, "Tool batches between notes of the top rules; 0 is never"),
    ("context.reinjection_max_bytes", COUNT, "The size of that note"),
    ("memory.consolidation_after_days", Kind::Whole { least: 0, most: u16::MAX as u64 }, "Older journal blocks are archived"),
    ("cron.enabled", Kind::Flag, "Run the scheduled jobs"),
];

#[rustfmt::skip]
const OF_THE_USER: [(&str, Kind, &str); 9] = [
    ("rules.trust", Kind::Word(Trust::WORDS), "With reviewed, only approved rules are injected"),
    ("rules.accept_native", Kind::Flag, "Take topics from an agent's own memory without asking"),
    ("rules.store", Kind::Folder, "A root-owned folder of approvals"),
    ("dashboard.enabled", Kind::Flag, "Serve the dashboard"),
    ("dashboard.port", Kind::Whole { least: 1, most: u16::MAX as u64 }, "The first of 100 ports to try"),
    ("updates.mode", Kind::Word(UpdateMode::WORDS), "Which installed releases take over by themselves"),
    ("budget.daily_usd", Kind::Dollars, "A budget for each day, which warns and never blocks"),
    ("budget.weekly_usd", Kind::Dollars, "A budget for each week, which warns and never blocks"),
    ("governor.experiment", Kind::Flag, "Leave half of the new sessions unshortened, to compare them"),
];

/// Every key but those under [`STATE_BUDGETS`], by owner and then by name.
pub static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let mut keys = Vec::from(OF_PROJECTS.map(|(name, kind, meaning)| Key::of_project(name.to_owned(), kind, meaning)));
    for family in Family::ALL {
        let (name, kind) = (family_key(family), Kind::Word(Governing::WORDS));
        keys.push(Key::of_project(name, kind, "What is done to this family's output"));
    }
    for agent in AGENTS {
        let name = format!("context.budgets.{}", agent.name());
        keys.push(Key::of_project(
            name,
            COUNT,
            "The most that this agent's start is given",
        ));
    }
    keys.sort_by(|one, other| one.name.cmp(&other.name));
    keys.extend(OF_THE_USER.map(|(name, kind, meaning)| Key {
        name: name.to_owned(),
        kind,
        owner: Owner::User,
        meaning,
    }));
    keys
});

pub fn family_key(family: Family) -> String {
    format!("bash.governor.families.{}", family.key())
}

impl Key {
    fn of_project(name: String, kind: Kind, meaning: &'static str) -> Self {
        Self {
            name,
            kind,
            owner: Owner::Project,
            meaning,
        }
    }

    pub fn of_state_file(path: &str) -> Self {
        Self::of_project(format!("{STATE_BUDGETS}.{path}"), STATE_BUDGET, STATE_BUDGET_MEANING)
    }

    pub fn find(name: &str) -> Option<Self> {
        match state_file_in(name) {
            Some(path) if path.starts_with(".wolf/") => Some(Self::of_state_file(path)),
            _ => KEYS.iter().find(|key| key.name == name).cloned(),
        }
    }

    pub fn named(name: &str) -> Result<Self, Error> {
        Self::find(name).ok_or_else(|| unknown(name))
    }

    pub fn value_in<'a>(&self, settings: &'a Value) -> Option<&'a Value> {
        value_at(settings, &path_of(&self.name))
    }

    /// Null where there is none.
    pub fn default_value(&self) -> Value {
        if let Some(family) = Family::ALL.into_iter().find(|family| family_key(*family) == self.name) {
            return json!(family.mode(&Governor::default()));
        }
        if self.name == "anatomy.max_listed" {
            return json!(MOST_LISTED);
        }
        let defaults = match self.owner {
            Owner::Project => json!(Config::default()),
            Owner::User => json!(Settings::default()),
        };
        self.value_in(&defaults).cloned().unwrap_or_default()
    }
}

fn state_file_in(name: &str) -> Option<&str> {
    name.strip_prefix(STATE_BUDGETS)?.strip_prefix('.')
}

/// The sections that lead to a key, and the key.
pub fn path_of(name: &str) -> Vec<&str> {
    match state_file_in(name) {
        Some(file) => STATE_BUDGETS.split('.').chain([file]).collect(),
        None => name.split('.').collect(),
    }
}

pub fn value_at<'a>(settings: &'a Value, path: &[&str]) -> Option<&'a Value> {
    path.iter().try_fold(settings, |section, part| section.get(part))
}

/// Whether `name` is `section` or lies in it.
pub fn is_within(name: &str, section: &str) -> bool {
    name.strip_prefix(section)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// With the sections that it has for single agents.
pub fn openwolfs_own() -> Vec<&'static str> {
    let mut names = Vec::from(OPENWOLFS_OWN);
    for agent in AGENTS {
        if !agent.openwolf_files(&Value::Null).config_keys.is_empty() {
            names.push(agent.name());
        }
    }
    names
}

pub fn is_openwolfs_own(name: &str) -> bool {
    openwolfs_own().iter().any(|own| is_within(name, own))
}

pub fn nearest(written: &str) -> Nearest<'static> {
    let names = KEYS.iter().map(|key| key.name.as_str()).chain([STATE_BUDGETS]);
    spelling::nearest(written, names).expect("the table is not empty")
}

fn unknown(name: &str) -> Error {
    if is_within(name, STATE_BUDGETS) {
        return Error::usage(format!("{name:?} names no file in .wolf/"))
            .hint(format!("Write it as {STATE_BUDGETS}..wolf/STATUS.md"));
    }
    let below = KEYS.iter().map(|key| key.name.as_str());
    let below = Vec::from_iter(below.filter(|key| is_within(key, name)));
    if !below.is_empty() {
        return Error::usage(format!("{name} is a section")).hint(format!("Name one of {}", below.join(", ")));
    }
    let nearest = nearest(name);
    if !nearest.is_close {
        let refusal = if is_openwolfs_own(name) {
            format!("{name} is OpenWolf's, and has no effect on wolfd")
        } else {
            format!("{name:?} is no setting")
        };
        return Error::usage(refusal).hint("`wolfctl config list` shows every setting.");
    }
    Error::usage(format!("{name:?} is no setting")).hint(format!(
        "The nearest is {}, and `wolfctl config list` shows them all.",
        nearest.name
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leaves(value: &Value, name: &str) -> Vec<String> {
        let Value::Object(members) = value else {
            return vec![name.trim_start_matches('.').to_owned()];
        };
        let below = |(key, value)| leaves(value, &format!("{name}.{key}"));
        members.iter().flat_map(below).collect()
    }

    #[test]
    fn the_table_holds_exactly_the_keys_that_are_read() {
        for (mut read, rows) in [
            (leaves(&json!(Config::default()), ""), &OF_PROJECTS[..]),
            (leaves(&json!(Settings::default()), ""), &OF_THE_USER[..]),
        ] {
            read.retain(|name| !is_within(name, STATE_BUDGETS));
            read.sort();
            let mut in_table = Vec::from_iter(rows.iter().map(|(name, ..)| *name));
            in_table.sort();
            assert_eq!(read, in_table);
        }
    }

    #[test]
    fn the_manual_names_every_key() {
        let manual = include_str!("../../../../docs/configuration.md");
        for (name, ..) in OF_PROJECTS.iter().chain(&OF_THE_USER) {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }

    #[test]
    fn a_name_that_is_no_key_gets_what_to_write_instead() {
        for (name, advice) in [
            ("reads.duplicat_mode", "The nearest is reads.duplicate_mode"),
            ("nonsense", "is no setting. `wolfctl config list`"),
            ("dashboard.prot", "The nearest is dashboard.port"),
            ("trust", "The nearest is rules.trust"),
            (
                "bash.governor.families.tests",
                "The nearest is bash.governor.families.test,",
            ),
            ("visibility", "Name one of visibility.mode"),
            ("token_audit.enabled", "is OpenWolf's"),
            ("context.state_budgets.STATUS.md", "state_budgets..wolf/STATUS.md"),
        ] {
            let refusal = Key::named(name).unwrap_err().to_string();
            assert!(refusal.contains(advice), "{refusal}");
        }
    }
}
