//! Finding a file that `init` manages, which the user may keep among their dotfiles behind a link.
//!
//! A link is followed out of the project only if git says that it did not come with the clone.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use wolf_protocol::platform::real_path;
use wolf_protocol::project::{GitDirs, WOLF_DIR};

use super::confining::confine;
use crate::project::git::{self, Tracking};
use crate::project::paths::user_home;

/// As on Linux.
const MOST_LINKS: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    /// With no link in it. The file need not exist.
    pub path: PathBuf,
    /// What the last link on the way points at, if there is one. It has to stay, or that link would dangle.
    pub link_target: Option<PathBuf>,
}

/// The way to a file.
struct Route {
    end: Location,
    /// Where each link lies that was passed.
    links: Vec<PathBuf>,
}

/// As [`confine`], except that it follows the user's own links. The error names any other.
pub fn follow(root: &Path, name: &str) -> io::Result<Location> {
    let confined = confine(root, name);
    let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if !Path::new(name).components().all(is_plain) {
        return confined.map(Location::from);
    }
    let route = Route::from(root, name)?;
    if let Ok(path) = confined {
        return Ok(Location { path, ..route.end });
    }
    // The project may be one folder of its repository.
    let clone = repository_holding(root).unwrap_or_else(|| root.to_owned());
    for link in route.links.iter().filter(|link| link.starts_with(&clone)) {
        if let Some(objection) = objection_to(link) {
            let link = link.strip_prefix(root).unwrap_or(link).display();
            let message = format!("the link {link} leads outside the project, and {objection}");
            return Err(io::Error::new(ErrorKind::PermissionDenied, message));
        }
    }
    Ok(route.end)
}

/// For a file in git's own folder, where a clone puts no link.
pub fn follow_any(folder: &Path, name: &str) -> io::Result<Location> {
    Ok(Route::from(folder, name)?.end)
}

/// The work tree. A home folder that is a repository of dotfiles is the user's own, and no clone.
fn repository_holding(folder: &Path) -> Option<PathBuf> {
    let work_tree = GitDirs::around(folder)?.work_tree;
    let is_home = real_path(user_home()).is_ok_and(|home| home == work_tree);
    (!is_home).then_some(work_tree)
}

/// `None` for a link that the user made.
fn objection_to(link: &Path) -> Option<&'static str> {
    let cannot_tell = "only a git repository can show that you made it. Put a copy of what it points at in its place";
    // The nearest repository is asked, because the link may lie in a submodule.
    let Some(work_tree) = link.parent().and_then(repository_holding) else {
        return Some(cannot_tell);
    };
    let Some(name) = link.strip_prefix(&work_tree).ok().and_then(Path::to_str) else {
        return Some(cannot_tell);
    };
    if Path::new(name).iter().any(|part| part == WOLF_DIR) {
        return Some("no link in .wolf/ may. Put a copy of what it points at in its place");
    }
    match git::tracking_of(&work_tree, name) {
        Tracking::Untracked => None,
        Tracking::Tracked => {
            Some("git tracks it, so it may have come with the clone. If you made it, untrack it with `git rm --cached`")
        }
        Tracking::Unknown => Some("git did not say whether it came with the clone. Check that `git status` works"),
    }
}

impl From<PathBuf> for Location {
    fn from(path: PathBuf) -> Self {
        Self {
            path,
            link_target: None,
        }
    }
}

impl Route {
    fn from(folder: &Path, name: &str) -> io::Result<Self> {
        let mut route = Self {
            end: Location::from(folder.to_owned()),
            links: Vec::new(),
        };
        route.go(Path::new(name))?;
        Ok(route)
    }

    /// One link at a time, since one of the user's may lead to one of the clone's.
    fn go(&mut self, path: &Path) -> io::Result<()> {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = self.end.path.pop(),
                Component::Prefix(_) | Component::RootDir => self.end.path.push(part),
                Component::Normal(name) => self.enter(self.end.path.join(name))?,
            }
        }
        Ok(())
    }

    fn enter(&mut self, next: PathBuf) -> io::Result<()> {
        if !next.is_symlink() {
            self.end.path = next;
            return Ok(());
        }
        if self.links.len() == MOST_LINKS {
            return Err(io::Error::other(format!(
                "the link {} leads in a circle",
                next.display()
            )));
        }
        let target = fs::read_link(&next)?;
        self.links.push(next);
        self.go(&target)?;
        self.end.link_target = Some(self.end.path.clone());
        Ok(())
    }
}
