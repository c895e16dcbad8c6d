//! An entry of `cerebrum.md` with what it was read to mean, and the paths that it holds for.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Serialize;

use super::reading::Reading;
use super::{first_wording, wording};
use crate::error::OrWarn;
use crate::memory::cerebrum::{Entry, Section};

/// A longer entry is quoted only in part, and never at a session's start.
pub const LONGEST_RULE: usize = 1000;

#[derive(Serialize)]
pub struct Rule {
    #[serde(flatten)]
    pub entry: Entry,
    #[serde(flatten)]
    pub reading: Reading,
    /// Compiled on first use.
    #[serde(skip)]
    scope: OnceLock<Scope>,
}

struct Scope {
    within: GlobSet,
    spared: GlobSet,
    /// One for each of the protected paths.
    protected: Vec<GlobSet>,
}

impl Rule {
    pub fn of(entry: Entry) -> Self {
        let mut reading = wording::read(&entry.text);
        if !reading.has_bans()
            && let Some(prohibition) = entry.prohibition()
        {
            reading = wording::read(&format!("{prohibition} {}", entry.text));
        }
        Self {
            reading,
            entry,
            scope: OnceLock::new(),
        }
    }

    pub(super) fn as_first_read(entry: Entry) -> Self {
        let was_read = entry.section == Section::DoNotRepeat && entry.text.len() <= LONGEST_RULE;
        Self {
            reading: first_wording::read(if was_read { &entry.text } else { "" }),
            entry,
            scope: OnceLock::new(),
        }
    }

    /// Short enough to be no more than a rule, with no story around it.
    pub fn is_plain(&self) -> bool {
        self.entry.text.len() <= wording::LONGEST_PLAIN_RULE
    }

    fn scope(&self) -> &Scope {
        self.scope.get_or_init(|| Scope {
            within: globs(&self.reading.paths),
            spared: globs(&self.reading.except),
            protected: self.reading.protected.iter().map(|path| protecting(path)).collect(),
        })
    }

    pub fn covers(&self, path: &str) -> bool {
        let is_within = self.reading.paths.is_empty() || self.scope().within.is_match(path);
        is_within && (self.reading.except.is_empty() || !self.scope().spared.is_match(path))
    }

    /// A rule with paths holds for no folder that is unknown.
    pub fn covers_folder(&self, folder: impl FnOnce() -> Option<String>) -> bool {
        let holds_everywhere = self.reading.paths.is_empty() && self.reading.except.is_empty();
        holds_everywhere || folder().is_some_and(|folder| self.covers(&format!("{folder}/")))
    }

    /// The glob by which it forbids changing this file.
    pub fn protection_of(&self, path: &str) -> Option<&str> {
        let at = self.scope().protected.iter().position(|glob| glob.is_match(path))?;
        self.covers(path).then(|| self.reading.protected[at].as_str())
    }

    /// A line for a note, which says where the words come from.
    pub fn quoted(&self) -> String {
        format!(
            "- \"{}\" (line {})",
            self.entry.in_context(&self.entry.text),
            self.entry.line
        )
    }
}

/// As in an ignore file: a bare name matches in any folder, and a folder matches all below it.
pub fn globs(patterns: &[String]) -> GlobSet {
    let mut from_root = Vec::new();
    for pattern in patterns {
        let pattern = pattern.trim_start_matches("./").trim_matches('/');
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        from_root.push(format!("{anywhere}{pattern}"));
    }
    with_all_below(from_root)
}

/// As [`globs`], but a leading slash means the root, and brackets may also be part of a name, as in `[id]`.
pub fn protecting(path: &str) -> GlobSet {
    let spellings = [path.to_owned(), path.replace('[', "[[]")];
    if path.starts_with('/') {
        with_all_below(spellings.map(|path| path.trim_matches('/').to_owned()).into())
    } else {
        globs(&spellings)
    }
}

fn with_all_below(from_root: Vec<String>) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for glob in from_root.into_iter().flat_map(|path| [format!("{path}/**"), path]) {
        let built = GlobBuilder::new(&glob).literal_separator(true).build();
        if let Some(glob) = built.or_warn("a rule's path matches nothing") {
            set.add(glob);
        }
    }
    set.build().or_warn("a rule's paths match nothing").unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_as_in_an_ignore_file() {
        let set = globs(&["*.ts", "./lib/old/", "docs/*.md", "[broken"].map(str::to_owned));
        let paths = ["a/b.ts", "lib/old/c/d.go", "x/lib/old/d.go", "docs/a.md", "docs/a/b.md"];
        assert_eq!(paths.map(|path| set.is_match(path)), [true, true, false, true, false]);
    }
}
