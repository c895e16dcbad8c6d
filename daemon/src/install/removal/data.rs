//! Which files in the daemon's folder are wolfd's. `WOLF_HOME` may name a folder that holds other things too.

use std::path::{Path, PathBuf};

use wolf_protocol::{Home, platform};

use crate::harness::disk;
use crate::text::regex;

/// All of the folder, where it is the usual one or holds nothing else.
pub fn entries(home: &Home, user_home: &Path) -> Vec<PathBuf> {
    let mut entries = disk::children(home.dir());
    if home.dir() != user_home.join(platform::DATA_DIR) {
        entries.retain(|entry| entry.file_name().and_then(|name| name.to_str()).is_some_and(is_ours));
    }
    entries.sort();
    entries
}

fn is_ours(name: &str) -> bool {
    let names = regex!(
        r"(?x-u) ^ (
            (wolf|ledger) \. ( (before-|corrupt)[-0-9]* \. )? db (-wal|-shm)?
          | wolfd \. (sock|lock|task\.xml) | (settings|prices|update|global) \. json | ledger\.lock
          | approvals | backups | enrolled | indexes | logs | misses | native | originals | personal | program | spill | tokens
          | dashboard-port | ended-abruptly | has-been-global | running | service | spill-drops | start-attempts | stopped
        ) $"
    );
    names.is_match(name)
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
}
