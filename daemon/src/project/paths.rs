//! The user's home, and paths as a project names them.

use std::path::{Component, Path, PathBuf};

use wolf_protocol::platform::real_path;

/// Empty if the user has none.
pub fn user_home() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}

/// Resolves `.` and `..` without asking the file system.
pub fn normalise(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if resolved.file_name().is_some() => {
                resolved.pop();
            }
            other => resolved.push(other),
        }
    }
    resolved
}

/// With links resolved and forward slashes; `None` outside `root`. The file need not exist.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    name_within(root, &resolve_links(path)?)
}

/// With forward slashes; `None` outside `root`. Neither path has a link in it.
pub fn name_within(root: &Path, real: &Path) -> Option<String> {
    let mut parts = Vec::new();
    for part in real.strip_prefix(root).ok()? {
        parts.push(part.to_str()?);
    }
    Some(parts.join("/"))
}

/// In as much of the path as exists.
pub fn resolve_links(path: &Path) -> Option<PathBuf> {
    let path = normalise(path);
    for ancestor in path.ancestors() {
        if let Ok(real) = real_path(ancestor) {
            return Some(real.join(path.strip_prefix(ancestor).ok()?));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_does_not_exist_yet_has_a_name_in_its_project() {
        let dir = tempfile::tempdir().unwrap();
        let root = real_path(dir.path()).unwrap();
        let name_of = |path| relative(&root, &root.join(path));
        assert_eq!(name_of("src/./old/../new.rs").as_deref(), Some("src/new.rs"));
        assert_eq!(name_of("../elsewhere.rs"), None);
    }
}
