//! Reading that ends, even where a FIFO, a device or a huge file stands in a file's place.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::platform::shared_files;

const MAX_FILE_BYTES: u64 = 32 << 20;

/// Opens a regular file, and refuses anything else.
pub fn open(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    shared_files::never_blocking(File::options().read(true)).open(path)
}

pub(super) fn open_if_present(path: &Path) -> io::Result<Option<File>> {
    match open(path) {
        Ok(file) => Ok(Some(file)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<String>> {
    match open_if_present(path)? {
        Some(file) => Ok(Some(into_text(bytes_of(&file)?)?)),
        None => Ok(None),
    }
}

/// All of a file that was just opened.
pub(super) fn bytes_of(file: &File) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other("it is over the limit of 32 MiB");
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    // It may grow while it is read.
    let mut bytes = Vec::with_capacity(size as usize);
    if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

pub(super) fn into_text(bytes: Vec<u8>) -> io::Result<String> {
    let cause = match bytes[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "it is in UTF-16, so save it as UTF-8",
        _ => "stream did not contain valid UTF-8",
    };
    String::from_utf8(bytes).map_err(|_| io::Error::new(ErrorKind::InvalidData, cause))
}

/// [`crate::text::short_hash`] of a file of any size.
pub fn hash(path: &Path) -> io::Result<String> {
    let mut file = BufReader::new(open(path)?);
    let mut hasher = Sha256::new();
    loop {
        let chunk = file.fill_buf()?;
        if chunk.is_empty() {
            return Ok(hex::encode(&hasher.finalize()[..8]));
        }
        hasher.update(chunk);
        let used = chunk.len();
        file.consume(used);
    }
}

/// The names in a folder, in no order, other than those that are not Unicode. An absent folder has none.
pub fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        Err(error) => return Err(error),
    };
    let mut names = Vec::new();
    for entry in entries {
        if let Ok(name) = entry?.file_name().into_string() {
            names.push(name);
        }
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_absent_file_reads_as_nothing() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("notes.md");
        assert_eq!(read(&path).unwrap(), None);
        assert_eq!(read(dir.path()).unwrap_err().to_string(), "it is not a regular file");
        fs::write(&path, b"\xff").unwrap();
        assert_eq!(read(&path).unwrap_err().kind(), ErrorKind::InvalidData);
        File::create(&path).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
        assert_eq!(read(&path).unwrap_err().to_string(), "it is over the limit of 32 MiB");
    }

    #[test]
    fn a_file_has_the_hash_of_its_text() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = "a line\n".repeat(5000);
        fs::write(&file, &text).unwrap();
        assert_eq!(hash(file.path()).unwrap(), crate::text::short_hash(text));
    }
}
