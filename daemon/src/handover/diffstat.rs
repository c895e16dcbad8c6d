//! The branch and the size of the uncommitted changes, in words.

use super::repository::Repository;
use crate::memory::checkpoint::brief;
use crate::project::changes::{ChangedFile, Changes};
use crate::text;

const MOST_FILES: usize = 12;

pub fn lines(repository: &Repository, changes: Option<&Changes>) -> Vec<String> {
    let mut lines = Vec::from_iter(branch(repository));
    if let Some(changes) = changes {
        lines.push(summary(changes));
        lines.extend(changes.uncommitted.iter().take(MOST_FILES).map(file_line));
    }
    lines
}

fn branch(repository: &Repository) -> Option<String> {
    let name = match repository.branch.as_deref()? {
        "" => "none (detached)".to_owned(),
        name => brief(name),
    };
    Some(match repository.head {
        Some(_) => format!("Branch: {name}, at {}", brief(&repository.short_head())),
        None => format!("Branch: {name}, with no commit yet"),
    })
}

fn summary(changes: &Changes) -> String {
    match changes.uncommitted.len().saturating_add(changes.omitted) {
        0 => "Diffstat: nothing is uncommitted".to_owned(),
        files => {
            let (added, removed) = (changes.total.added, changes.total.removed);
            let files = text::count(files, "file");
            format!("Diffstat: {files} changed, +{added} -{removed} in tracked files")
        }
    }
}

fn file_line(file: &ChangedFile) -> String {
    let size = match file.lines {
        Some(lines) => format!("+{} -{}", lines.added, lines.removed),
        None if file.is_deleted => "deleted".to_owned(),
        None => "new or binary".to_owned(),
    };
    format!("  {} | {size}", brief(&file.path))
}
