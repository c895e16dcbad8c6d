//! The kinds of output, each with its own switch.

use crate::project::config::{Governing, Governor};

/// Makes the enum and what is looked up by it from one row for each family.
macro_rules! families {
    ($($name:ident { key: $key:literal, suggestion: $suggestion:literal, })+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Family {
            $($name),+
        }

        impl Family {
            pub const ALL: [Self; [$($key),+].len()] = [$(Self::$name),+];

            /// Its name in the configuration and in reports.
            pub fn key(self) -> &'static str {
                match self {
                    $(Self::$name => $key),+
                }
            }

            /// What an agent is told when it could have asked for less.
            pub fn suggestion(self) -> &'static str {
                match self {
                    $(Self::$name => $suggestion),+
                }
            }
        }
    };
}

families! {
    Search {
        key: "grep_flood",
        suggestion: "wolfd: that search was long. -l, -c or a narrower path gives less to read.",
    }
    Diff {
        key: "git_show",
        suggestion: "wolfd: that diff was long. --stat first, then one path at a time, gives less to read.",
    }
    Print {
        key: "file_print",
        suggestion: "wolfd: that print was long. A line range (sed -n 'A,Bp') gives less to read.",
    }
    Listing {
        key: "listing",
        suggestion: "wolfd: that listing was long. A narrower path or -maxdepth gives less to read.",
    }
    Test {
        key: "test",
        suggestion: "wolfd: a quiet flag keeps test output short.",
    }
    Build {
        key: "build",
        suggestion: "wolfd: a quiet flag keeps build output short.",
    }
    Unknown {
        key: "unknown",
        suggestion: "wolfd: that output was long. Sending it to a file and searching that gives less to read.",
    }
}

impl Family {
    pub fn is_run(self) -> bool {
        matches!(self, Self::Test | Self::Build | Self::Unknown)
    }

    /// The family of output in which these are mixed.
    pub fn of_mixed(families: &[Self]) -> Self {
        match families {
            [first, rest @ ..] if rest.iter().all(|family| family == first) => *first,
            _ => Self::of_runs(families.iter().copied()),
        }
    }

    /// Test if any is a test, else build if any is a build.
    pub fn of_runs(families: impl Iterator<Item = Self>) -> Self {
        let mut found = Self::Unknown;
        for family in families {
            match family {
                Self::Test => return family,
                Self::Build => found = family,
                _ => {}
            }
        }
        found
    }

    /// The family's own switch, held within the governor's.
    pub fn mode(self, config: &Governor) -> Governing {
        let default = if self.is_run() {
            Governing::Suggest
        } else {
            Governing::Replace
        };
        let own = config.families.get(self.key()).copied().unwrap_or(default);
        match (config.mode, own) {
            (Governing::Off, _) | (_, Governing::Off) => Governing::Off,
            (Governing::Suggest, _) => Governing::Suggest,
            (Governing::Fold, Governing::Replace) => Governing::Fold,
            _ => own,
        }
    }

    /// Unknown output only suggests because nothing knows how to cut it, which is no reason not to fold it.
    pub fn is_folded(self, config: &Governor) -> bool {
        match self.mode(config) {
            Governing::Replace | Governing::Fold => true,
            Governing::Suggest => self == Self::Unknown && config.mode != Governing::Suggest,
            Governing::Off => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_governors_switch_limits_a_familys_own() {
        use Governing::{Fold, Off, Replace, Suggest};
        for (mode, own, expected) in [
            (Replace, Fold, Fold),
            (Fold, Replace, Fold),
            (Suggest, Replace, Suggest),
            (Suggest, Off, Off),
            (Off, Replace, Off),
        ] {
            let mut config = Governor {
                mode,
                ..Governor::default()
            };
            config.families.insert("grep_flood".to_owned(), own);
            assert_eq!(Family::Search.mode(&config), expected, "{mode:?} over {own:?}");
        }
    }

    #[test]
    fn unknown_output_is_folded_by_default_but_a_build_is_not() {
        assert!(Family::Unknown.is_folded(&Governor::default()));
        assert!(!Family::Build.is_folded(&Governor::default()));
    }

    #[test]
    fn mixed_output_is_a_test_before_a_build_before_unknown() {
        use Family::{Build, Print, Search, Test, Unknown};
        assert_eq!(Family::of_mixed(&[Print, Print]), Print);
        assert_eq!(Family::of_mixed(&[Print, Search]), Unknown);
        assert_eq!(Family::of_mixed(&[Print, Build]), Build);
        assert_eq!(Family::of_mixed(&[Build, Test, Print]), Test);
    }
}
