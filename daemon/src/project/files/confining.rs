//! Keeping a path inside its project, whatever links the project holds.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use wolf_protocol::platform::real_path;

/// `root/relative` with links resolved, provided that it stays in the project and out of `.git`.
pub fn confine(root: &Path, relative: impl AsRef<Path>) -> io::Result<PathBuf> {
    let relative = relative.as_ref();
    let escapes = || {
        let message = format!("{} leads outside the project", relative.display());
        io::Error::new(ErrorKind::PermissionDenied, message)
    };
    let mut path = root.to_owned();
    for component in relative.components() {
        match component {
            Component::Normal(name) => path.push(name),
            Component::CurDir => continue,
            _ => return Err(escapes()),
        }
        if path.is_symlink() {
            path = real_path(&path).map_err(|_| escapes())?;
            if !path.starts_with(root) || path.starts_with(root.join(".git")) {
                return Err(escapes());
            }
        }
    }
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_may_not_climb_out_or_start_elsewhere() {
        let root = Path::new("/project");
        assert_eq!(confine(root, "./.wolf/a.md").unwrap(), root.join(".wolf/a.md"));
        for name in ["../a.md", ".wolf/../../a.md", "/a.md"] {
            assert_eq!(confine(root, name).unwrap_err().kind(), ErrorKind::PermissionDenied);
        }
    }
}
