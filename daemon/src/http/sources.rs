//! The files that the pages show. wolfctl, scans, imports and editors all write behind the daemon's back, so it is the
//! files that are watched.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::Serialize;
use wolf_protocol::project::WOLF_DIR;

use super::call::Call;
use crate::anatomy::index;
use crate::error::OrWarn;
use crate::harness;
use crate::project::config;
use crate::store::database::{LEDGER, MAIN};

const HOME_FILES: [(Topic, &str); 5] = [
    (Topic::Files, "approvals"),
    (Topic::Files, "personal"),
    (Topic::Files, "settings.json"),
    (Topic::Files, "update.json"),
    (Topic::Usage, "prices.json"),
];
/// In `.wolf/`. They grow without bound, so each has a count of files to itself.
const GROWING_FOLDERS: [&str; 2] = ["archive/memory", "handoff/packets"];
/// Every result that is shortened adds a file to it, and no page lists them.
const UNWATCHED_FOLDER: &str = "cache";
/// In a folder with more, only a file's coming or going is noticed.
const MOST_FILES: usize = 300;

#[derive(Clone, Copy, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Events,
    Usage,
    Index,
    Files,
}

/// A file or folder whose change is news on a topic.
pub struct Source {
    pub topic: Topic,
    pub watched: Watched,
}

/// All that a page for this call may show.
pub fn of(call: &Call) -> Vec<Source> {
    let home = call.home();
    let mut paths = vec![
        (Topic::Events, log_of(&MAIN.path(home))),
        (Topic::Usage, log_of(&LEDGER.path(home))),
    ];
    paths.extend(HOME_FILES.map(|(topic, name)| (topic, home.dir().join(name))));
    // The list of projects shows which are silenced, and which are still there.
    let listed = call.visible_projects().or_warn("only the open project is watched");
    for known in listed.unwrap_or_default() {
        paths.push((Topic::Files, known.root.join(config::FILE)));
    }
    if let Ok(project) = call.project() {
        paths.push((Topic::Index, log_of(&index::path(home, project))));
        let wolf_dir = project.root.join(WOLF_DIR);
        paths.extend(GROWING_FOLDERS.map(|name| (Topic::Files, wolf_dir.join(name))));
        paths.push((Topic::Files, wolf_dir));
        // The client's path bears only on what these files hold.
        let registrations = harness::all_files(&project.root, Path::new(""));
        paths.extend(registrations.iter().map(|file| (Topic::Files, file.named())));
    }
    let source = |(topic, path)| Source {
        topic,
        watched: Watched::new(path),
    };
    paths.into_iter().map(source).collect()
}

/// A commit changes only the write-ahead log.
fn log_of(database: &Path) -> PathBuf {
    database.with_extension("db-wal")
}

/// A file, or a folder with what lies directly in it. It need not exist.
pub struct Watched {
    path: PathBuf,
    fingerprint: u64,
}

impl Watched {
    pub fn new(path: PathBuf) -> Self {
        let fingerprint = fingerprint(&path);
        Self { path, fingerprint }
    }

    /// Since the last time that this was asked.
    pub fn has_changed(&mut self) -> bool {
        let before = std::mem::replace(&mut self.fingerprint, fingerprint(&self.path));
        self.fingerprint != before
    }
}

fn fingerprint(path: &Path) -> u64 {
    let children = path.read_dir().into_iter().flatten().flatten().take(MOST_FILES);
    let children = children.filter(|child| child.file_name() != UNWATCHED_FOLDER);
    let mut hasher = DefaultHasher::new();
    for file in children.map(|child| child.path()).chain([path.to_owned()]) {
        if let Ok(metadata) = file.metadata() {
            // Not the change time: SQLite, run as root, sets a log's owner whenever it opens one.
            (file, metadata.modified().ok(), metadata.len()).hash(&mut hasher);
        }
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_that_comes_changes_or_goes_is_news_once_and_the_cache_is_none() {
        let folder = tempfile::tempdir().unwrap();
        let [file, cache] = ["a.md", "cache"].map(|name| folder.path().join(name));
        fs::create_dir(&cache).unwrap();
        let mut watched = Watched::new(folder.path().to_owned());
        let mut is_news_once = || [watched.has_changed(), watched.has_changed()] == [true, false];
        fs::write(&file, "one").unwrap();
        assert!(is_news_once());
        fs::write(&file, "longer").unwrap();
        assert!(is_news_once());
        fs::remove_file(&file).unwrap();
        assert!(is_news_once());
        fs::write(cache.join("result"), "text").unwrap();
        assert!(!watched.has_changed());
    }
}
