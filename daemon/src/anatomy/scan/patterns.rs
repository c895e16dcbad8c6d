//! A project's `anatomy.exclude_patterns`, read as the lines of a `.gitignore` at its root.

use std::path::Path;

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::anatomy::index::Index;
use crate::anatomy::paths::name_of;
use crate::error::OrWarn;
use crate::project::Project;

/// OpenWolf writes these into every project, so they are nobody's choice. The built-in rules leave out the same,
/// except for a folder such as `build` in which git tracks source.
#[rustfmt::skip]
const OPENWOLFS_DEFAULTS: [&str; 33] = [
    "node_modules", "dist", "build", ".next", ".nuxt", ".turbo", ".vercel", ".netlify", ".output", "coverage",
    "__pycache__", ".venv", "venv", "site-packages", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", "*.pyc",
    ".gradle", "target", ".m2", ".cargo", ".git", ".wolf", ".cache", ".vscode", ".idea", ".DS_Store", "Thumbs.db",
    "*.min.js", "*.min.css", "*.map",
];

pub struct Patterns {
    matcher: Gitignore,
    /// Those that came with OpenWolf's list, and are left to the built-in rules.
    defaults: Vec<&'static str>,
    /// A sentence for each pattern that is not understood.
    pub problems: Vec<String>,
}

impl Patterns {
    pub fn of(project: &Project) -> Self {
        Self::new(&project.config().anatomy.exclude_patterns, &project.root)
    }

    pub fn new(written: &[String], root: &Path) -> Self {
        let mut chosen: Vec<&str> = written.iter().map(|pattern| pattern.trim()).collect();
        let defaults = take_defaults(&mut chosen);
        let mut builder = GitignoreBuilder::new(".");
        let mut problems = Vec::new();
        for pattern in chosen {
            if let Err(cause) = add(&mut builder, pattern, root) {
                problems.push(format!(
                    "{pattern:?} in anatomy.exclude_patterns is not understood: {cause}. \
                     Write it as a line of .gitignore."
                ));
            }
        }
        let matcher = builder.build().unwrap_or_else(|error| {
            problems.push(format!("anatomy.exclude_patterns is not used: {error}."));
            Gitignore::empty()
        });
        Self {
            matcher,
            defaults,
            problems,
        }
    }

    /// The folders above `path` are not looked at.
    pub(super) fn exclude(&self, path: &str, is_folder: bool) -> bool {
        self.matcher.matched(path, is_folder).is_ignore()
    }

    /// Says so if the index holds a folder that OpenWolf's list names.
    pub fn note(&self, index: &Index) -> Option<String> {
        let folder = self.first_in_spite_of_defaults(index);
        let folder = folder.or_warn("cannot list the index's folders")??;
        Some(format!(
            "{folder}/ is indexed because git tracks it, and only OpenWolf's default list names it. \
             To leave it out, add \"{folder}/\" to anatomy.exclude_patterns."
        ))
    }

    fn first_in_spite_of_defaults(&self, index: &Index) -> Result<Option<String>> {
        if self.defaults.is_empty() {
            return Ok(None);
        }
        let mut folders = index.folders()?;
        folders.retain(|folder| self.defaults.contains(&name_of(folder)));
        Ok(folders.into_iter().min())
    }
}

/// A list with most of OpenWolf's defaults is that list, from any release and however it was trimmed.
/// A name that it holds twice was added by a person, and stays once.
fn take_defaults(patterns: &mut Vec<&str>) -> Vec<&'static str> {
    let mut defaults = OPENWOLFS_DEFAULTS.to_vec();
    defaults.retain(|default| patterns.contains(default));
    if defaults.len() <= OPENWOLFS_DEFAULTS.len() / 2 {
        return Vec::new();
    }
    for default in &defaults {
        if let Some(first) = patterns.iter().position(|pattern| pattern == default) {
            patterns.remove(first);
        }
    }
    defaults
}

fn add(builder: &mut GitignoreBuilder, pattern: &str, root: &Path) -> Result<(), String> {
    let (sign, body) = match pattern.strip_prefix('!') {
        Some(body) => ("!", body),
        None => ("", pattern),
    };
    if let Some(cause) = flaw(body, root) {
        return Err(cause.to_owned());
    }
    let body = match body.strip_prefix("./") {
        Some(from_root) => format!("/{from_root}"),
        // A list has no comments.
        None if body.starts_with('#') => format!("\\{body}"),
        None => body.to_owned(),
    };
    let mut add_line = |line: &str| builder.add_line(None, &format!("{sign}{line}")).map(drop);
    let as_glob = add_line(&body);
    // Folders such as `[user-id]` are common, so a pattern without a wildcard also means its very name.
    if body.contains(['[', '{']) && !body.contains(['*', '?']) {
        return add_line(&globset::escape(&body)).map_err(cause_of);
    }
    as_glob.map_err(cause_of)
}

fn cause_of(error: ignore::Error) -> String {
    match error {
        ignore::Error::Glob { err, .. } => err,
        other => other.to_string(),
    }
}

/// Why a pattern that would parse can match nothing that its writer meant.
fn flaw(pattern: &str, root: &Path) -> Option<&'static str> {
    let from_root = pattern.strip_prefix("./").unwrap_or(pattern).trim_matches('/');
    if from_root.is_empty() || from_root == "." {
        Some("it names nothing in the project")
    } else if pattern.starts_with('^') || pattern.ends_with('$') || pattern.contains('|') {
        Some("it looks like a regular expression")
    } else if pattern.contains('\\') {
        Some("it has a backslash, and folders are parted by /")
    } else if pattern.starts_with("~/") || Path::new(pattern).starts_with(root) {
        Some("it has to start from the project's root")
    } else if from_root.split('/').any(|part| matches!(part, "" | "." | "..")) {
        Some("it has a part that is empty, . or ..")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patterns(written: &[&str]) -> Patterns {
        let written: Vec<String> = written.iter().map(|&pattern| pattern.to_owned()).collect();
        Patterns::new(&written, Path::new("/project"))
    }

    #[test]
    fn a_pattern_means_what_it_would_in_a_gitignore() {
        for (pattern, excluded, kept) in [
            ("dist", "web/dist", "distant"),
            (" dist/ ", "web/dist", "web"),
            ("./dist", "dist", "web/dist"),
            ("/dist/", "dist", "web/dist"),
            ("src/gen", "src/gen", "gen"),
            ("**/x", "a/b/x", "a/xy"),
            ("docs/**", "docs/a", "src/docs"),
            ("*.{gen,pb}.go", "a/b.pb.go", "a/b.go"),
            ("*_test.go", "a/b_test.go", "a/test.go"),
            ("app/[user-id]", "app/[user-id]", "app/user"),
            ("#old", "#old", "old"),
        ] {
            let patterns = patterns(&[pattern]);
            assert_eq!(patterns.problems, [""; 0]);
            assert!(patterns.exclude(excluded, true), "{pattern}");
            assert!(!patterns.exclude(kept, true), "{pattern}");
        }
        assert!(!patterns(&["*.md", "!./README.md"]).exclude("README.md", false));
    }

    #[test]
    fn a_pattern_that_is_not_understood_is_named_and_costs_no_other() {
        for pattern in [
            "",
            "./",
            "!",
            "../x",
            "a//b",
            r"src\gen",
            "^dist$",
            "/project/dist",
            "*.{a",
            "[z-a]*",
        ] {
            let patterns = patterns(&[pattern, "dist"]);
            assert!(patterns.problems[0].starts_with(&format!("{pattern:?}")));
            assert!(patterns.exclude("dist", true) && !patterns.exclude("src", true));
        }
    }

    #[test]
    fn a_name_in_openwolfs_list_counts_only_once_a_person_adds_it() {
        let with = |more| patterns(&[&OPENWOLFS_DEFAULTS[..20], &[more]].concat());
        assert!(!with("docs").exclude("dist", true) && with("docs").exclude("docs", true));
        assert!(with("dist").exclude("dist", true) && with("dist/").exclude("dist", true));
        assert!(patterns(&OPENWOLFS_DEFAULTS[..5]).exclude("dist", true));
    }
}
