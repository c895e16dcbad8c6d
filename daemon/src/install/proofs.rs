//! Writing and withdrawing the proof that a `.wolf/` is the user's own.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wolf_protocol::Home;
use wolf_protocol::global::{self, Proof};

use crate::error::Error;
use crate::harness::disk;
use crate::project::{self, Project, files};

/// `root` is canonical.
pub fn give(home: &Home, root: &Path, proof: Proof) -> Result<()> {
    if project::repository_around(root).is_none() {
        // This gives the folder its id.
        Project::open(root)?;
    }
    let file = file_of(home, root).with_context(|| Error::environment(".wolf/cache/id cannot be written"))?;
    home.create()?;
    files::replace(&file, &format!("{}\n", proof.word()))
        .with_context(|| Error::environment(format!("cannot write {}", file.display())))
}

/// A folder that has become a repository may have both kinds.
pub fn withdraw(home: &Home, root: &Path) {
    for file in [file_of(home, root), global::folder_proof(home, root)].iter().flatten() {
        disk::if_present(std::fs::remove_file(file), file);
    }
}

fn file_of(home: &Home, root: &Path) -> Option<PathBuf> {
    match project::repository_around(root) {
        Some(git) => Some(global::repository_proof(&git.common)),
        None => global::folder_proof(home, root),
    }
}
