//! Every worktree that the daemon has served.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use wolf_protocol::project::find_root;
use wolf_protocol::{Home, global};

use crate::project::{Project, standing};
use crate::{harness, store, text};

pub struct Enrolled {
    pub root: PathBuf,
    pub project: String,
}

/// Names a worktree in a link, without giving its path away.
pub fn key(root: &Path) -> String {
    text::short_hash(root.as_os_str().as_encoded_bytes())
}

impl Enrolled {
    pub fn exists(&self) -> bool {
        find_root(&self.root) == Some(&self.root) && !self.is_a_former_guest()
    }

    /// One that registers hooks itself is served by those, as it would be had there never been global ones.
    fn is_a_former_guest(&self) -> bool {
        global::in_force().is_none()
            && standing::is_unproven(&self.root)
            && harness::own_registrations(&Project::stand_in(&self.root, String::new()), &mut Vec::new()).is_empty()
    }
}

/// Those that still exist.
pub fn enrolled(home: &Home) -> Result<Vec<Enrolled>> {
    Ok(recorded(home)?.into_iter().filter(Enrolled::exists).collect())
}

/// The most recently active first.
pub fn recorded(home: &Home) -> Result<Vec<Enrolled>> {
    let db = store::snapshot(home)?;
    let mut select = db.prepare(
        "SELECT root, project FROM worktrees
         ORDER BY (SELECT max(last_at) FROM hook_health WHERE project = worktrees.project) DESC, length(root)",
    )?;
    let rows = select.query_map([], |row| {
        Ok(Enrolled {
            root: row.get::<_, String>(0)?.into(),
            project: row.get(1)?,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn name(root: &Path) -> String {
    root.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A worktree in a list to pick from.
#[derive(Serialize, ts_rs::TS)]
pub struct Choice {
    key: String,
    name: String,
}

/// By name. Folders that share one are told apart by their paths.
pub fn choices(all: &[Enrolled]) -> Vec<Choice> {
    let mut choices = Vec::new();
    for Enrolled { root, .. } in all {
        let namesakes = all.iter().filter(|other| other.root.file_name() == root.file_name());
        let name = if namesakes.count() == 1 {
            name(root)
        } else {
            root.display().to_string()
        };
        choices.push(Choice { key: key(root), name });
    }
    choices.sort_by_key(|choice| choice.name.to_lowercase());
    choices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_folders_that_share_a_name_are_shown_with_their_paths() {
        let all = ["/w/Shop", "/w/b/app", "/w/a/app", "/w/books"].map(|root| Enrolled {
            root: root.into(),
            project: String::new(),
        });
        let names: Vec<String> = choices(&all).into_iter().map(|choice| choice.name).collect();
        assert_eq!(names, ["/w/a/app", "/w/b/app", "books", "Shop"]);
    }
}
