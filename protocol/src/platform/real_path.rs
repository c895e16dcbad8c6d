//! The one spelling of a path.

use std::io;
use std::path::{Path, PathBuf};

/// With links resolved, and on Windows in the letter case that the disk has. The path must exist.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    #[expect(clippy::disallowed_methods, reason = "this is its one caller")]
    let real = path.as_ref().canonicalize()?;
    if cfg!(windows)
        && let Some(plain) = real.to_str().and_then(without_verbatim_prefix)
    {
        return Ok(plain.into());
    }
    Ok(real)
}

/// Windows answers with `\\?\C:\app`, which no agent's path starts with, and which git and shells refuse.
/// The standard library puts the prefix back wherever a long path needs it.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    if let Some(share) = rest.strip_prefix(r"UNC\") {
        return Some(format!(r"\\{share}"));
    }
    let has_drive = rest.get(1..3) == Some(r":\");
    has_drive.then(|| rest.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_and_a_share_are_spelt_as_agents_spell_them() {
        let plain = |path| without_verbatim_prefix(path);
        assert_eq!(plain(r"\\?\C:\Code\app").as_deref(), Some(r"C:\Code\app"));
        assert_eq!(plain(r"\\?\UNC\files\code\app").as_deref(), Some(r"\\files\code\app"));
        assert_eq!(plain(r"\\?\Volume{26a21bda}\app"), None);
        assert_eq!(plain(r"C:\Code\app"), None);
    }
}
