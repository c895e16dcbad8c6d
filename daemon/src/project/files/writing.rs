//! Writing a whole file, so that no reader and no crash finds half of it.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::platform::shared_files;

/// Replaces the file in one step, keeping its permissions. For a file that others write to, see `edit`.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    replace_bytes(path, text.as_bytes())
}

pub fn replace_bytes(path: &Path, bytes: &[u8]) -> io::Result<()> {
    put_in_place(draft(path, bytes)?, path)
}

/// As [`replace`], without waiting for the disk. A crash of the machine may leave the file empty.
pub fn replace_unsynced(path: &Path, text: &str) -> io::Result<()> {
    put_in_place(unsynced_draft(path, text.as_bytes())?, path)
}

fn put_in_place(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    let mut draft = draft.into_temp_path();
    shared_files::rename_over(&draft, path)?;
    draft.disable_cleanup(true);
    Ok(())
}

/// The new text, on disk beside `path`.
pub(super) fn draft(path: &Path, text: impl AsRef<[u8]>) -> io::Result<NamedTempFile> {
    let draft = unsynced_draft(path, text.as_ref())?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

fn unsynced_draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let dir = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(dir)?;
    let mut draft = shared_files::draft_in(dir)?;
    if let Ok(existing) = fs::metadata(path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(bytes)?;
    Ok(draft)
}
