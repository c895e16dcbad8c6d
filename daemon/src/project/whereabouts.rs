//! Whether a worktree has moved, and from where.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use super::Project;
use super::identity::{former_roots, is_root_of};
use super::places::{self, Places};

/// Where a worktree is, compared with where it was last served.
#[derive(Debug, PartialEq)]
pub enum Whereabouts {
    Unchanged,
    MovedFrom(PathBuf),
    /// It is a copy of a worktree that is still there.
    Copied,
    Unrecorded,
}

impl Project {
    /// Its files would look unchanged if it were moved back.
    pub fn mark_as_left(&self) {
        self.has_left.store(true, Ordering::Relaxed);
    }

    pub fn whereabouts(&self) -> Whereabouts {
        let places = Places::read(&self.root, self.git.as_ref()).filter(|places| places.project == self.id);
        match places.and_then(|places| places.roots.into_iter().next()) {
            None => Whereabouts::Unrecorded,
            Some(last) if last == self.root => Whereabouts::Unchanged,
            Some(last) if is_root_of(&self.id, &last) => Whereabouts::Copied,
            Some(last) => Whereabouts::MovedFrom(last),
        }
    }

    /// From now on its whereabouts are unchanged.
    pub fn record_place(&self, moved_from: Option<&Path>) -> io::Result<()> {
        let mut roots = vec![self.root.clone()];
        if let Some(last) = moved_from {
            roots.push(last.to_owned());
            roots.extend(former_roots(&self.root).into_iter().filter(|former| former != last));
        }
        let project = self.id.clone();
        Places { project, roots }.write(&self.root, self.git.as_ref())
    }

    /// When [`Self::record_place`] last ran.
    pub fn placed_at(&self) -> Option<jiff::Timestamp> {
        let file = places::file(&self.root, self.git.as_ref()).ok()?;
        file.metadata().ok()?.modified().ok()?.try_into().ok()
    }

    /// The latest first.
    pub fn former_roots(&self) -> &[PathBuf] {
        self.former_roots.get_or_init(|| former_roots(&self.root))
    }

    /// Where a path from before a move is now. One in a folder that is there again stays as it is.
    pub fn after_moves(&self, path: &Path) -> PathBuf {
        for former in self.former_roots() {
            if let Ok(rest) = path.strip_prefix(former)
                && !former.exists()
            {
                return self.root.join(rest);
            }
        }
        path.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_is_told_from_a_copy() {
        let dir = tempfile::tempdir().unwrap();
        let [first, moved, copy] =
            ["first", "moved", "copy"].map(|name| wolf_protocol::platform::real_path(dir.path()).unwrap().join(name));
        std::fs::create_dir(&first).unwrap();
        Project::open(&first).unwrap().record_place(None).unwrap();
        std::fs::rename(&first, &moved).unwrap();
        let project = Project::open(&moved).unwrap();
        assert_eq!(project.whereabouts(), Whereabouts::MovedFrom(first.clone()));
        project.record_place(Some(&first)).unwrap();
        assert_eq!(project.whereabouts(), Whereabouts::Unchanged);
        assert_eq!(project.after_moves(&first.join("a.rs")), moved.join("a.rs"));

        std::fs::create_dir_all(copy.join(".wolf/cache")).unwrap();
        for name in [".wolf/cache/id", ".wolf/cache/places.json"] {
            std::fs::copy(moved.join(name), copy.join(name)).unwrap();
        }
        let copied = Project::open(&copy).unwrap();
        assert_eq!(copied.whereabouts(), Whereabouts::Copied);
        assert!(copied.former_roots().is_empty());
    }
}
