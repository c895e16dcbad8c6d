//! Reading and writing files in a project that may have been cloned from anyone.

use std::fs;
use std::io::{self, BufRead, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// `root/relative` with links resolved, provided that it stays in the project and out of `.git`.
pub fn confine(root: &Path, relative: impl AsRef<Path>) -> io::Result<PathBuf> {
    let relative = relative.as_ref();
    let escapes = || {
        io::Error::new(
            ErrorKind::PermissionDenied,
            format!("{} leads outside the project", relative.display()),
        )
    };
    let mut path = root.to_owned();
    for component in relative.components() {
        match component {
            Component::Normal(name) => path.push(name),
            Component::CurDir => continue,
            _ => return Err(escapes()),
        }
        if path.is_symlink() {
            path = path.canonicalize().map_err(|_| escapes())?;
            if !path.starts_with(root) || path.starts_with(root.join(".git")) {
                return Err(escapes());
            }
        }
    }
    Ok(path)
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<String>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(metadata) if metadata.len() > MAX_FILE_BYTES => Err(io::Error::other("it is over the limit of 32 MiB")),
        Ok(_) => fs::read_to_string(path).map(Some),
    }
}

/// Replaces the file in one step, keeping its permissions.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    draft(path, text)?
        .persist(path)
        .map(drop)
        .map_err(|failure| failure.error)
}

/// As [`replace`], unless someone has changed the file since it held `before`.
pub fn replace_if_still(path: &Path, before: Option<&str>, after: &str) -> io::Result<bool> {
    // The slow part comes first, which leaves only an instant between the look and the rename.
    let draft = draft(path, after)?;
    if read(path)?.as_deref() != before {
        return Ok(false);
    }
    draft.persist(path).map(|_| true).map_err(|failure| failure.error)
}

/// [`crate::text::short_hash`] of a file of any size.
pub fn hash(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (io::BufReader::new(fs::File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let used = chunk.len();
        file.consume(used);
    }
    Ok(hex::encode(&hasher.finalize()[..8]))
}

fn draft(path: &Path, text: &str) -> io::Result<tempfile::NamedTempFile> {
    let dir = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(dir)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = builder.suffix(".tmp").tempfile_in(dir)?;
    if let Ok(existing) = fs::metadata(path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_data()?;
    Ok(draft)
}
