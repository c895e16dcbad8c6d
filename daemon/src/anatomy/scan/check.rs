//! Whether an index is up to date, found without writing anything.

use anyhow::Result;
use serde::Serialize;

use super::sweep;
use super::walk::Scope;
use crate::anatomy::index::{self, Index};
use crate::project::Project;

#[derive(Serialize)]
pub struct Check {
    pub stale: bool,
    pub partial: Option<String>,
    /// New, changed or removed.
    pub files: Vec<String>,
}

pub fn check(index: &Index, project: &Project) -> Result<Check> {
    let sweep = sweep::sweep(&index.db, project, &Scope::whole(), |_, _| true)?;
    let mut files: Vec<String> = sweep.gone.into_iter().map(|gone| gone.path).collect();
    for file in sweep.suspects {
        let is_same = file
            .known
            .is_some_and(|known| index::has_hash(&project.root.join(&file.path), &known.hash));
        if !is_same {
            files.push(file.path);
        }
    }
    files.sort_unstable();
    let partial = index
        .state()?
        .partial
        .or_else(|| sweep::unreadable_reason(&sweep.unreadable));
    Ok(Check {
        stale: !files.is_empty() || partial.is_some(),
        partial,
        files,
    })
}
