//! `.wolf/config.json`, with OpenWolf's keys. Unknown keys are normal.

use std::collections::BTreeMap;
use std::io;

use serde::Deserialize;

use crate::text;

/// What `init` writes. A test keeps it equal to the defaults below.
pub const TEMPLATE: &str = include_str!("../../../packaging/templates/config.json");

/// An enum that is read from a string in any letter case. The first variant is the default.
macro_rules! choice {
    ($name:ident { $first:ident = $first_word:literal $(, $variant:ident = $($word:literal)|+)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(try_from = "String", rename_all = "lowercase")]
        pub enum $name {
            #[default]
            $first,
            $($variant),*
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(word: String) -> Result<Self, String> {
                match word.trim().to_lowercase().as_str() {
                    $first_word => Ok(Self::$first),
                    $($($word)|+ => Ok(Self::$variant),)*
                    _ => Err(format!("{word:?} is not one of {}", [$first_word $($(, $word)+)*].join(", "))),
                }
            }
        }
    };
}

/// A section whose keys are all optional.
macro_rules! section {
    ($name:ident { $($(#[$attribute:meta])* $key:ident: $kind:ty = $default:expr),* $(,)? }) => {
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        #[serde(default)]
        pub struct $name {
            $($(#[$attribute])* pub $key: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    };
}

pub(crate) use {choice, section};

choice!(Governing { Replace = "replace", Fold = "fold", Suggest = "suggest", Off = "off" });
choice!(CapHints { Suggest = "suggest", Rewrite = "rewrite", Off = "off" });

choice!(Visibility { Quiet = "quiet", Verbose = "verbose", Off = "off" });
choice!(Duplicates { Warn = "warn", Deny = "deny", Off = "off" });

section!(Config { enabled: bool = true,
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
});

section!(Anatomy { max_files: usize = 500, respect_gitignore: bool = true, exclude_patterns: Vec<String> = Vec::new() });
section!(Reads {
    duplicate_mode: Duplicates = Duplicates::Warn,
    fold: bool = true,
    skeleton_hints: bool = true,
    outline_first: bool = false
});
section!(Archiving {
    consolidation_after_days: u16 = 7
});
section!(Display {
    mode: Visibility = Visibility::Quiet
});
section!(Cron { enabled: bool = true });
section!(Injection {
    budgets: BTreeMap<String, usize> = BTreeMap::new(),
    session_digest_budget_tokens: usize = 1500,
    reinjection_interval: u32 = 25,
    reinjection_max_bytes: usize = 1024,
    state_budgets: BTreeMap<String, usize> = [(".wolf/cerebrum.md".into(), 2000), (".wolf/STATUS.md".into(), 1000)].into(),
});
section!(Bash {
    filter_mode: CapHints = CapHints::Suggest,
    governor: Governor = Governor::default()
});

section!(Governor {
    mode: Governing = Governing::Replace,
    fold: bool = true,
    threshold_tokens: u32 = 2000,
    families: BTreeMap<String, Governing> = BTreeMap::new(),
});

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
        let parse = |text: &str| {
            serde_json::from_str::<File>(text::without_bom(text)).map(|File { openwolf, enabled }| Self {
                enabled: openwolf.enabled && enabled != Some(false),
                ..openwolf
            })
        };
        let parsed = text.and_then(|text| Ok(text.as_deref().map(parse).transpose()?));
        parsed.map(Option::unwrap_or_default).unwrap_or_else(|error| Self {
            problem: Some(format!(".wolf/config.json is not used, so defaults apply: {error}")),
            ..Self::default()
        })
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
        assert_eq!(written, Config::default());
    }
}
