//! The kinds of output, each with its own switch.

use crate::project::config::{Governing, Governor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Search,
    Diff,
    Print,
    Listing,
    Test,
    Build,
    Unknown,
}

impl Family {
    #[cfg(test)]
    pub const ALL: [Self; 7] = [
        Self::Search,
        Self::Diff,
        Self::Print,
        Self::Listing,
        Self::Test,
        Self::Build,
        Self::Unknown,
    ];

    /// Its name in the configuration and in reports.
    pub fn key(self) -> &'static str {
        match self {
            Self::Search => "grep_flood",
            Self::Diff => "git_show",
            Self::Print => "file_print",
            Self::Listing => "listing",
            Self::Test => "test",
            Self::Build => "build",
            Self::Unknown => "unknown",
        }
    }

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

    pub fn mode(self, config: &Governor) -> Governing {
        let default = if self.is_run() {
            Governing::Suggest
        } else {
            Governing::Replace
        };
        match (config.mode, config.families.get(self.key()).copied().unwrap_or(default)) {
            (Governing::Off, _) | (_, Governing::Off) => Governing::Off,
            (Governing::Suggest, _) => Governing::Suggest,
            (Governing::Fold, Governing::Replace) => Governing::Fold,
            (_, own) => own,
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

    pub fn suggestion(self) -> &'static str {
        match self {
            Self::Search => "wolfd: that search was long. -l, -c or a narrower path gives less to read.",
            Self::Diff => "wolfd: that diff was long. --stat first, then one path at a time, gives less to read.",
            Self::Print => "wolfd: that print was long. A line range (sed -n 'A,Bp') gives less to read.",
            Self::Listing => "wolfd: that listing was long. A narrower path or -maxdepth gives less to read.",
            Self::Test => "wolfd: a quiet flag keeps test output short.",
            Self::Build => "wolfd: a quiet flag keeps build output short.",
            Self::Unknown => "wolfd: that output was long. Sending it to a file and searching that gives less to read.",
        }
    }
}
