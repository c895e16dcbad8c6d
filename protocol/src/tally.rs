//! A count kept as the length of a file. Adding to it needs no lock, and its modification time is the latest addition.

use std::io::{self, Write};
use std::path::Path;

use crate::platform;

pub fn add_one(path: &Path) -> io::Result<()> {
    let mut file = platform::private_file().append(true).create(true).open(path)?;
    if file.write_all(b".").is_ok() {
        return Ok(());
    }
    // A full disk has no room for the byte, but a file can still grow by a hole.
    let file = platform::private_file().write(true).open(path)?;
    file.lock()?;
    file.set_len(file.metadata()?.len() + 1)
}

pub fn read(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}
