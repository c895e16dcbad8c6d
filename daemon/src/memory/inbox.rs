//! `.wolf/inbox/`: requests left by a wolfctl that cannot reach the daemon.

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wolf_protocol::EventId;
use wolf_protocol::envelope::now_micros;

use crate::project::{Project, files};

const FOLDER: &str = ".wolf/inbox";

/// The name holds the project's id, which a clone cannot bring with it.
pub fn leave(project: &Project, request: &impl Serialize) -> Result<()> {
    let folder = files::confine(&project.root, FOLDER)?;
    files::replace(&folder.join(".gitignore"), "*\n")?;
    Ok(files::replace(
        &folder.join(format!("{}-{}.json", project.id, EventId::new(now_micros()))),
        &serde_json::to_string(request)?,
    )?)
}

/// Oldest first, each with the file to remove once it is committed.
pub fn waiting<T: DeserializeOwned>(project: &Project) -> Vec<(std::path::PathBuf, T)> {
    let entries = files::confine(&project.root, FOLDER)
        .and_then(std::fs::read_dir)
        .into_iter()
        .flatten()
        .flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(&project.id))
        .map(|entry| entry.path())
        .collect();
    paths.sort_unstable();
    paths
        .into_iter()
        .filter_map(|path| Some((path.clone(), serde_json::from_str(&files::read(&path).ok()??).ok()?)))
        .collect()
}
