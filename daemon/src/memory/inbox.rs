//! `.wolf/inbox/`: requests left by a wolfctl that cannot reach the daemon.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wolf_protocol::EventId;
use wolf_protocol::envelope::now_micros;

use crate::error::OrWarn;
use crate::project::{Project, files};

const FOLDER: &str = ".wolf/inbox";

pub fn leave(project: &Project, request: &impl Serialize) -> Result<()> {
    leave_under("", project, request)
}

/// The name holds the project's id, which a clone cannot bring with it. `prefix` keeps kinds of requests apart.
pub fn leave_under(prefix: &str, project: &Project, request: &impl Serialize) -> Result<()> {
    let folder = project.confine(FOLDER)?;
    files::replace(&folder.join(".gitignore"), "*\n")?;
    let name = format!("{prefix}{}-{}.json", project.id, EventId::new(now_micros()));
    files::replace(&folder.join(name), &serde_json::to_string(request)?)?;
    Ok(())
}

/// Oldest first, each with the file to remove once it is committed.
pub fn waiting<T: DeserializeOwned>(project: &Project) -> Vec<(PathBuf, T)> {
    waiting_under("", project)
}

pub fn waiting_under<T: DeserializeOwned>(prefix: &str, project: &Project) -> Vec<(PathBuf, T)> {
    let paths = own_files(prefix, project).or_warn(".wolf/inbox cannot be listed");
    let mut requests = Vec::new();
    for path in paths.unwrap_or_default() {
        let request = read(&path).or_warn(&format!("{} is passed over", path.display()));
        if let Some(request) = request.flatten() {
            requests.push((path, request));
        }
    }
    requests
}

fn own_files(prefix: &str, project: &Project) -> Result<Vec<PathBuf>> {
    let folder = project.confine(FOLDER)?;
    let mut names = files::names_in(&folder)?;
    names.retain(|name| {
        name.strip_prefix(prefix)
            .is_some_and(|rest| rest.starts_with(&project.id))
    });
    names.sort_unstable();
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

/// `None` if it has been taken meanwhile.
fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match files::read(path)? {
        Some(text) => Ok(Some(serde_json::from_str(&text)?)),
        None => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_projects_whole_requests_are_waiting() {
        let (_dir, project) = crate::project::throwaway();
        leave(&project, &"ours").unwrap();
        let folder = project.root.join(FOLDER);
        std::fs::write(folder.join("cloned-1.json"), "\"theirs\"").unwrap();
        std::fs::write(folder.join(format!("{}-cut.json", project.id)), "\"cut").unwrap();
        let requests: Vec<String> = waiting(&project).into_iter().map(|(_, request)| request).collect();
        assert_eq!(requests, ["ours"]);
    }
}
