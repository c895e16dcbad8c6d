//! Past fixes as a person looks through them.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use jiff::Timestamp;
use serde::Serialize;
use wolf_protocol::Home;

use crate::error::Error;
use crate::memory::buglog::{self, Bug, Buglog, Revision};
use crate::memory::fixes::{self, Known};
use crate::memory::remark_on_paths;
use crate::project::Project;
use crate::store;
use crate::text::{self, one_line};

#[derive(Clone, Serialize, ts_rs::TS)]
pub struct BugView {
    #[serde(flatten)]
    pub bug: Bug,
    pub key: String,
    /// Seen on another branch or in another worktree, and not in this one's file.
    pub elsewhere: bool,
    /// Another fix has its id in this worktree's file.
    #[serde(skip)]
    is_id_taken: bool,
}

#[derive(Serialize)]
pub struct Bugs {
    pub bugs: Vec<BugView>,
    pub problems: Vec<String>,
}

pub fn in_this_worktree(project: &Project) -> Result<Buglog> {
    project.ensure_memory()?;
    let text = project.read(buglog::FILE)?.unwrap_or_default();
    if text::has_conflict_markers(&text) {
        let conflict = Error::config(format!("{} has a merge conflict", buglog::FILE));
        return Err(conflict.hint("Resolve it").into());
    }
    buglog::parse(&text).with_context(|| Error::config(format!("{} cannot be used until it is mended", buglog::FILE)))
}

/// A path as a fix records it. `file` is relative to `cwd` if it is there, and else to the project.
fn file_in_project(project: &Project, cwd: &Path, file: &str) -> Result<String> {
    let base = if cwd.join(file).exists() { cwd } else { &project.root };
    let outside = || Error::usage(format!("{file} is outside the project")).hint("Name a file in it, or none");
    project.relative(&base.join(file)).with_context(outside)
}

/// What came of recording a fix.
#[derive(Serialize, ts_rs::TS)]
pub struct RecordedFix {
    pub bug: Bug,
    /// False if the log held this error, fix and file already, and has only counted one more occurrence.
    pub is_new: bool,
    /// Sentences on anything that was not written as it was typed, each on a line of its own.
    pub remark: String,
}

/// `typed.files` are as [`file_in_project`] takes them.
pub fn add(project: &Project, cwd: &Path, mut typed: Bug) -> Result<RecordedFix> {
    for file in &mut typed.files {
        *file = file_in_project(project, cwd, file)?;
    }
    let bug = buglog::add(project, &typed, Timestamp::now())?;
    let is_new = bug.occurrences == 1;
    let mut remark = String::new();
    if is_new {
        remark += remark_on_paths(project, &[&typed.error_message, &typed.root_cause, &typed.fix]);
    } else {
        remark += "\nIt was already there, so it is only counted once more.";
        let cause = project.with_portable_paths(typed.root_cause.trim());
        let has_other_cause = !cause.is_empty() && cause != bug.root_cause;
        if has_other_cause || typed.tags.iter().any(|tag| !bug.tags.contains(tag)) {
            remark += " It keeps the cause and the tags that it had.";
        }
    }
    Ok(RecordedFix { bug, is_new, remark })
}

/// A file that the fix did not name before has to be in the project.
pub fn revise(project: &Project, id: &str, mut revision: Revision) -> Result<()> {
    let log = in_this_worktree(project)?;
    let Some(old) = log.bugs.iter().find(|bug| bug.key() == id || bug.id == id) else {
        return Err(Error::usage("that fix has changed or gone meanwhile").into());
    };
    for file in revision.files.iter_mut().flatten() {
        if !old.files.contains(file) {
            *file = file_in_project(project, &project.root, file)?;
        }
    }
    buglog::update(project, id, &revision)
}

/// With a query, the best matches among all that the repository has seen. Without, this worktree's own.
pub fn bugs(home: &Home, project: &Project, query: Option<&str>) -> Result<Bugs> {
    let Buglog { bugs, problems } = in_this_worktree(project)?;
    let mut bugs = once_each(bugs);
    // A new fix may stand anywhere in the file.
    bugs.sort_by(|one, other| one.bug.last_seen.cmp(&other.bug.last_seen));
    if let Some(query) = query {
        add_those_from_elsewhere(home, project, &mut bugs)?;
        bugs = best_matches(&bugs, query)?;
    }
    Ok(Bugs { bugs, problems })
}

/// Of two entries for one bug, the later is shown, in the place of the earlier.
fn once_each(bugs: Vec<Bug>) -> Vec<BugView> {
    let by_key: IndexMap<String, Bug> = bugs.into_iter().map(|bug| (bug.key(), bug)).collect();
    let views = by_key.into_iter().map(|(key, bug)| BugView {
        bug,
        key,
        elsewhere: false,
        is_id_taken: false,
    });
    views.collect()
}

fn add_those_from_elsewhere(home: &Home, project: &Project, views: &mut Vec<BugView>) -> Result<()> {
    let own_keys: HashSet<String> = views.iter().map(|view| view.key.clone()).collect();
    let own_ids: HashSet<String> = views.iter().map(|view| view.bug.id.clone()).collect();
    let known = Known::stored(&store::snapshot(home)?, &project.id)?;
    for (key, bug) in known.all() {
        if !own_keys.contains(key) && known.is_shared(key) {
            views.push(BugView {
                bug: (**bug).clone(),
                key: key.clone(),
                elsewhere: true,
                is_id_taken: own_ids.contains(&bug.id),
            });
        }
    }
    Ok(())
}

/// The versions of the fix with this id or key, if only other branches or worktrees hold it.
pub fn only_elsewhere(home: &Home, project: &Project, id: &str) -> Result<Vec<Bug>> {
    let is_meant = |view: &BugView| view.key == id || view.bug.id == id;
    let mut views = once_each(in_this_worktree(project)?.bugs);
    if views.iter().any(is_meant) {
        return Ok(Vec::new());
    }
    add_those_from_elsewhere(home, project, &mut views)?;
    views.retain(is_meant);
    if views.iter().any(|view| view.bug.lineage() != views[0].bug.lineage()) {
        let choice = |view: &BugView| format!("{} ({})", view.key, text::clip(&one_line(&view.bug.error_message), 40));
        let choices: Vec<String> = views.iter().map(choice).collect();
        let error = Error::usage(format!("several bugs on other branches have the id {id}"));
        return Err(error
            .hint(format!("Name one of these instead: {}", choices.join(", ")))
            .into());
    }
    Ok(views.into_iter().map(|view| view.bug).collect())
}

/// OpenWolf's guesses come last.
fn best_matches(views: &[BugView], query: &str) -> Result<Vec<BugView>> {
    let positions = fixes::search(views.iter().map(|view| &view.bug), query)?;
    let mut matches: Vec<BugView> = positions.into_iter().map(|at| views[at].clone()).collect();
    matches.sort_by_key(|view| view.bug.is_guess);
    Ok(matches)
}

impl Bugs {
    pub fn text(&self) -> String {
        let mut out: String = self.bugs.iter().map(BugView::text).collect();
        if self.bugs.is_empty() {
            out += "No fixes found.\n";
        }
        out + &self.problems.join("\n")
    }
}

impl BugView {
    fn text(&self) -> String {
        let bug = &self.bug;
        let name = if self.is_id_taken { self.key.clone() } else { bug.name() };
        let mut out = format!("{}  {}{}\n", name, one_line(&bug.error_message), self.remark());
        let files = bug.files.join(", ");
        for (label, value) in [("File", &files), ("Cause", &bug.root_cause), ("Fix", &bug.fix)] {
            if !value.is_empty() {
                out += &format!("  {label}: {}\n", one_line(value));
            }
        }
        out
    }

    fn remark(&self) -> &'static str {
        if self.bug.is_guess {
            " (guessed by OpenWolf; never recalled)"
        } else if self.elsewhere {
            " (from another branch or worktree)"
        } else {
            ""
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_is_shown_on_single_lines_without_its_empty_fields() {
        let bug = Bug {
            id: "bug-007".to_owned(),
            error_message: "KeyError:\n'payer'".to_owned(),
            fix: "Open it as utf-8-sig".to_owned(),
            ..Bug::default()
        };
        let view = BugView {
            key: bug.key(),
            bug,
            elsewhere: true,
            is_id_taken: false,
        };
        assert_eq!(
            view.text(),
            "bug-007  KeyError: 'payer' (from another branch or worktree)\n  Fix: Open it as utf-8-sig\n"
        );
    }
}
