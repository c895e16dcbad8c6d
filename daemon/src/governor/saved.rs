//! Verbatim copies of condensed output, in `.wolf/cache/bash/`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::project::Project;
use crate::text::{self, regex};

const MOST_FILES: usize = 200;
const MOST_BYTES: u64 = 50 << 20;

/// Named by content, so that a pointer can never come to open other bytes.
pub fn path_for(project: &Project, output: &[u8]) -> io::Result<PathBuf> {
    Ok(project.cache("bash")?.join(format!("{}.log", text::short_hash(output))))
}

/// Stores the copy, readable by its owner only, and evicts the oldest others past the limits.
pub fn store(path: &Path, output: &[u8]) -> io::Result<()> {
    let dir = path
        .parent()
        .filter(|_| output.len() as u64 <= MOST_BYTES)
        .ok_or(io::ErrorKind::FileTooLarge)?;
    let mut draft = tempfile::Builder::new().suffix(".tmp").tempfile_in(dir)?;
    draft.write_all(output)?;
    draft.persist(path)?;
    let mut others: Vec<_> = fs::read_dir(dir)?
        .filter_map(|entry| {
            let (path, metadata) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?))).ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        })
        .filter(|(_, _, other)| other != path && other.extension().is_some_and(|extension| extension == "log"))
        .collect();
    others.sort_unstable_by(|a, b| b.cmp(a));
    let mut bytes = output.len() as u64;
    for (kept, (_, size, other)) in (1..).zip(others) {
        bytes += size;
        if kept >= MOST_FILES || bytes > MOST_BYTES {
            let _ = fs::remove_file(other);
        }
    }
    Ok(())
}

/// The name of the saved copy that a command or path refers to, if any.
pub fn mentioned_in(text: &str) -> Option<&str> {
    let name = regex!(r"cache[/\\]bash\b.*?([\w*-]+\.log)");
    Some(name.captures(text)?.get(1)?.as_str())
}
