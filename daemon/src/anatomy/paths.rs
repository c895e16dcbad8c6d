//! Paths as the index holds them: relative to the root, with forward slashes. The root itself is "".

use std::path::Path;

use crate::project::normalise;

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Quick to say no.
pub fn is_directly_in(path: &str, folder: &str) -> bool {
    path.starts_with(folder) && folder_of(path).len() == folder.len()
}

pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn extension_of(path: &str) -> Option<&str> {
    name_of(path).rsplit_once('.').map(|(_, extension)| extension)
}

/// The name without its extension. A name such as `.gitignore` is all stem.
pub fn stem_of(path: &str) -> &str {
    let name = name_of(path);
    match name.rsplit_once('.') {
        Some((stem, _)) if !stem.is_empty() => stem,
        _ => name,
    }
}

pub fn join(folder: &str, relative: &str) -> String {
    normalise(&Path::new(folder).join(relative))
        .to_string_lossy()
        .replace('\\', "/")
}

/// The path itself, then each folder above it, as far as the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| folder_of(path)))
}

pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    ancestors(folder_of(path))
}

/// `a/b/c`, `b/c`, `c`.
pub fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |rest| rest.split_once('/').map(|(_, ending)| ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_in_a_folder_or_at_the_start_of_a_name_opens_no_stem() {
        assert_eq!(stem_of("v1.2/a.test.ts"), "a.test");
        assert_eq!(stem_of("v1.2/.gitignore"), ".gitignore");
        assert_eq!(extension_of("v1.2/Makefile"), None);
    }

    #[test]
    fn the_folders_above_a_path_end_with_the_root() {
        assert_eq!(folders_above("a/b/c").collect::<Vec<_>>(), ["a/b", "a", ""]);
    }
}
