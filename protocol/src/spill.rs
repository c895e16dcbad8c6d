//! Events kept on disk while the daemon is away: one frame a file, named `<id>-<bytes>.event`.
//! The name carries the size, so that one listing checks both limits.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::{Envelope, Home, frame, platform, tally};

pub const MAX_RECORDS: usize = 4096;
pub const MAX_BYTES: u64 = 64 << 20;
const EXTENSION: &str = ".event";

pub struct Record {
    pub path: PathBuf,
    pub bytes: u64,
}

/// The waiting records, oldest first.
pub fn pending(home: &Home) -> Vec<Record> {
    let mut records: Vec<Record> = fs::read_dir(home.spill_dir())
        .into_iter()
        .flatten()
        .filter_map(|entry| {
            let path = entry.ok()?.path();
            let bytes = path
                .file_name()?
                .to_str()?
                .strip_suffix(EXTENSION)?
                .split_once('-')?
                .1
                .parse()
                .ok()?;
            Some(Record { path, bytes })
        })
        .collect();
    records.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    records
}

/// Keeps the event, or counts it as dropped.
pub fn write(home: &Home, envelope: &Envelope) -> io::Result<()> {
    home.create()?;
    let bytes = frame::encode(envelope);
    let waiting = pending(home);
    let used: u64 = waiting.iter().map(|record| record.bytes).sum();
    if waiting.len() >= MAX_RECORDS || used + bytes.len() as u64 > MAX_BYTES {
        return count_drop(home);
    }
    let draft = home.spill_dir().join(format!("{}.tmp", envelope.id));
    let stored = platform::private_file()
        .write(true)
        .create_new(true)
        .open(&draft)
        .and_then(|mut file| file.write_all(&bytes))
        .and_then(|()| {
            fs::rename(
                &draft,
                draft.with_file_name(format!("{}-{}{EXTENSION}", envelope.id, bytes.len())),
            )
        });
    stored.or_else(|_| {
        let _ = fs::remove_file(&draft);
        count_drop(home)
    })
}

pub fn read(path: &Path) -> io::Result<Envelope> {
    let decoded = frame::decode(&fs::read(path)?)?;
    decoded
        .map(|(envelope, _)| envelope)
        .ok_or_else(|| ErrorKind::UnexpectedEof.into())
}

/// Its length is the count of drops, and its modification time is the latest drop.
pub fn drops_file(home: &Home) -> PathBuf {
    home.dir().join("spill-drops")
}

pub fn count_drop(home: &Home) -> io::Result<()> {
    tally::add_one(&drops_file(home))
}

pub fn dropped(home: &Home) -> u64 {
    tally::read(&drops_file(home))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Verb;

    #[test]
    fn records_past_the_byte_limit_are_counted_as_dropped() {
        let dir = tempfile::tempdir().unwrap();
        let home = Home::at(dir.path());
        for _ in 0..5 {
            write(&home, &Envelope::new(Verb::TELL, "", dir.path(), vec![b' '; 15 << 20])).unwrap();
        }
        assert_eq!((pending(&home).len(), dropped(&home)), (4, 1));
        assert_eq!(read(&pending(&home)[0].path).unwrap().payload.len(), 15 << 20);
    }
}
