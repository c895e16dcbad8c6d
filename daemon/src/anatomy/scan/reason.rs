//! Why a file or a folder is not in the index.

use serde::{Deserialize, Serialize};

/// In the order in which they are shown. An index stores the numbers, so none may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "LeftOutReason")]
pub enum Reason {
    Ignored = 2,
    ExcludePatterns = 3,
    Tooling = 4,
    Environment = 5,
    BuildOutput = 6,
    AnotherRepository = 7,
    Generated = 8,
    Secret = 9,
    Binary = 10,
    Minified = 11,
    Link = 12,
    SpecialFile = 13,
    NameNotText = 14,
    Unreadable = 15,
}

impl Reason {
    pub(super) const ALL: [Self; 14] = [
        Self::Ignored,
        Self::ExcludePatterns,
        Self::Tooling,
        Self::Environment,
        Self::BuildOutput,
        Self::AnotherRepository,
        Self::Generated,
        Self::Secret,
        Self::Binary,
        Self::Minified,
        Self::Link,
        Self::SpecialFile,
        Self::NameNotText,
        Self::Unreadable,
    ];

    pub(super) fn code(self) -> i64 {
        self as i64
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Ignored => "ignored by git or .ignore",
            Self::ExcludePatterns => "in exclude_patterns",
            Self::Tooling => "tools and dependencies",
            Self::Environment => "environments and caches",
            Self::BuildOutput => "untracked build folders",
            Self::AnotherRepository => "other repositories",
            Self::Generated => "lockfiles, generated and temporary files",
            Self::Secret => "may hold secrets",
            Self::Binary => "binary",
            Self::Minified => "minified",
            Self::Link => "links",
            Self::SpecialFile => "pipes, sockets and devices",
            Self::NameNotText => "names that are not plain text",
            Self::Unreadable => "could not be read",
        }
    }
}
