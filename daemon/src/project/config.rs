//! `.wolf/config.json`, with OpenWolf's keys. Unknown keys are normal.

use std::collections::BTreeMap;
use std::io;

use serde::Deserialize;

use super::declaring::{choice, section};
use crate::text;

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
        /// Why the file was not used.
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
        const USUAL: usize = 500;
        match self.max_files {
            Some(0) => self.max_listed.unwrap_or(0),
            Some(most) => most,
            None => self.max_listed.unwrap_or(USUAL),
        }
    }
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    openwolf: Config,
    /// It belongs under `openwolf`, but whoever puts it here means the same.
    enabled: Option<bool>,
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

    pub fn from_file(text: io::Result<Option<String>>) -> Self {
        Self::parse(text).unwrap_or_else(|error| Self {
            problem: Some(format!(".wolf/config.json is not used, so defaults apply: {error}")),
            ..Self::default()
        })
    }

    fn parse(text: io::Result<Option<String>>) -> io::Result<Self> {
        let Some(text) = text? else {
            return Ok(Self::default());
        };
        let file: File = serde_json::from_str(text::without_bom(&text))?;
        let mut config = file.openwolf;
        if file.enabled == Some(false) {
            config.enabled = false;
        }
        Ok(config)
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

    #[test]
    fn a_broken_file_gives_the_defaults_and_silence() {
        let broken = config(r#"{"openwolf": {"anatomy": {"max_files": 9}, "visibility": {"mode": "loud"}}}"#);
        assert_eq!(broken.anatomy.most_listed(), 500);
        assert_eq!(broken.visibility(), Visibility::Off);
        assert!(broken.problem.unwrap().contains("is not one of quiet, verbose, off"));
        assert_eq!(Config::from_file(Ok(None)).visibility(), Visibility::Quiet);
    }
}
