//! Which files in the daemon's folder are wolfd's. `WOLF_HOME` may name a folder that holds other things too.

use std::path::{Path, PathBuf};

use wolf_protocol::{Home, platform};

use crate::harness::disk;
use crate::project::repository_around;
use crate::text::regex;

const FOLDERS: [&str; 12] = [
    "approvals",
    "backups",
    "enrolled",
    "indexes",
    "logs",
    "misses",
    "native",
    "originals",
    "personal",
    "program",
    "spill",
    "tokens",
];

/// All of the folder, where it is the usual one. In any other, only what has a name of wolfd's.
pub fn entries(home: &Home, user_home: &Path) -> Vec<PathBuf> {
    let mut entries = disk::children(home.dir());
    if home.dir() != user_home.join(platform::DATA_DIR) {
        entries.retain(|entry| !entry.is_dir() && is_ours(name_of(entry)));
        for folder in FOLDERS {
            let children = disk::children(&home.dir().join(folder)).into_iter();
            entries.extend(children.filter(|child| is_ours_in(folder, name_of(child))));
        }
    }
    entries.sort();
    entries
}

/// Each goes once it is empty. The daemon's folder is the last.
pub fn folders(home: &Home) -> Vec<PathBuf> {
    let mut folders = Vec::from(FOLDERS.map(|name| home.dir().join(name)));
    folders.push(home.dir().to_owned());
    folders
}

/// The files in git directories that tie these worktrees to their data.
pub fn in_repositories(roots: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let names = regex!(r"^wolfd-(id(-[0-9a-f]{16})?|places\.json)$");
    let mut files = Vec::new();
    for git in roots.filter_map(|root| repository_around(&root)) {
        let children = [&git.common, &git.own]
            .into_iter()
            .flat_map(|folder| disk::children(folder));
        files.extend(children.filter(|file| names.is_match(name_of(file))));
    }
    files.sort();
    files.dedup();
    files
}

fn name_of(entry: &Path) -> &str {
    entry.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn is_ours(name: &str) -> bool {
    let names = regex!(
        r"(?x-u) ^ (
            (wolf|ledger) \. ( (before-|corrupt)[-0-9]* \. )? db (-wal|-shm)?
          | wolfd \. (sock|lock|task\.xml) | (settings|prices|update|global) \. json | ledger\.lock
          | dashboard-port | ended-abruptly | has-been-global | running | service | spill-drops | start-attempts | stopped
        ) $"
    );
    names.is_match(name)
}

/// Most are named by a project's id or a short hash.
fn is_ours_in(folder: &str, name: &str) -> bool {
    let names = regex!(
        r"(?x-u) ^ (
            (approvals|originals|personal) / ([0-9a-f]{16}){1,2} \. json
          | backups / [0-9a-f]{32} (?u:.*)
          | (enrolled|misses|tokens) / ([0-9a-f]{16}){1,2}
          | indexes / [0-9a-f]{16} (-v[0-9]+)? \. ( (corrupt[-0-9]* \.)? db | draft | lock ) (-wal|-shm|-journal)?
          | logs / wolfd \. [-0-9]+ \. log
          | native / ([0-9a-f]{16}){1,2} \. txt
          | personal / (all-projects\.json | off\.json | lock)
          | program / wolfd-[0-9]+ (\.exe)?
          | spill / [0-9a-f]{32} (\.tmp | -[0-9]+ \. event)
          | tokens / (user | reviewer-[0-9a-f]{64})
        ) $"
    );
    names.is_match(&format!("{folder}/{name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chosen_folder_keeps_what_wolfd_did_not_write() {
        let dir = tempfile::tempdir().unwrap();
        for name in ["wolf.db-wal", "ledger.before-2.db", "wolf.db.txt", "thesis.pdf"] {
            std::fs::write(dir.path().join(name), "").unwrap();
        }
        let ours = ["ledger.before-2.db", "wolf.db-wal"].map(|name| dir.path().join(name));
        assert_eq!(entries(&Home::at(dir.path()), Path::new("/home")), ours);
    }

    #[test]
    fn a_folder_with_a_common_name_keeps_what_wolfd_did_not_write() {
        let dir = tempfile::tempdir().unwrap();
        let backup = format!("backups/{}feature", "a1".repeat(16));
        let ours = [&backup, "logs/wolfd.2026-01-02.log", "personal/off.json", "tokens/user"];
        let theirs = [
            "backups/thesis.tar",
            "logs/nginx.log",
            "personal/diary.txt",
            "service/main.py",
            "tokens/github",
        ];
        for name in ours.iter().chain(&theirs) {
            let file = dir.path().join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let ours = ours.map(|name| dir.path().join(name));
        assert_eq!(entries(&Home::at(dir.path()), Path::new("/home")), ours);
    }
}
