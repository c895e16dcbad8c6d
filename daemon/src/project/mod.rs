//! An enrolled worktree: its identity, its configuration and its `.wolf/` files.

pub mod config;
pub mod files;
pub mod git;
pub mod settings;
pub mod watched;

use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use wolf_protocol::envelope::now_micros;
use wolf_protocol::project::{GitDirs, WOLF_DIR, find_root};
use wolf_protocol::{EventId, platform};

use crate::text;
use crate::text::secrets;
use config::Config;
use watched::{Stamp, Watched};

const MOST_EDIT_ATTEMPTS: usize = 20;

pub struct Project {
    /// Canonical.
    pub root: PathBuf,
    /// Shared by every worktree of the repository, and unchanged by a move.
    pub id: String,
    pub git: Option<GitDirs>,
    id_file: (PathBuf, Option<Stamp>),
    config: Watched<Config>,
}

impl Project {
    pub fn around(dir: &Path) -> Result<Self> {
        let root = find_root(dir).with_context(|| {
            format!(
                "{} is not in an enrolled project. Run `wolfctl init` in the project.",
                dir.display()
            )
        })?;
        Ok(Self::open(root)?)
    }

    pub fn open(root: &Path) -> io::Result<Self> {
        let root = root.canonicalize()?;
        let git = repository_around(&root);
        let id_file = id_file(&root, git.as_ref());
        if git.is_none() {
            let _ = cache_dir(&root);
        }
        // A project that cannot be written to is still served, under a name made from its path.
        let id = read_or_create_id(&id_file, &root)
            .unwrap_or_else(|_| text::short_hash(root.as_os_str().as_encoded_bytes()));
        let config = Watched::new(&root, ".wolf/config.json");
        Ok(Self {
            id,
            git,
            id_file: (id_file.clone(), Stamp::of(&id_file)),
            config,
            root,
        })
    }

    /// False once another repository has taken this one's place.
    pub fn is_current(&self) -> bool {
        Stamp::of(&self.id_file.0) == self.id_file.1
    }

    pub fn config(&self) -> Arc<Config> {
        self.config.get(|text, _| Config::from_file(text))
    }

    /// A file's text; `None` if it is absent.
    pub fn read(&self, name: &str) -> Result<Option<String>> {
        files::confine(&self.root, name)
            .and_then(|path| files::read(&path))
            .with_context(|| format!("{name} cannot be read"))
    }

    /// Held while a `.wolf/` file is read and rewritten, by the daemon and by wolfctl alike.
    pub fn lock_files(&self) -> io::Result<std::fs::File> {
        cache_dir(&self.root)?;
        let lock = platform::private_file()
            .append(true)
            .create(true)
            .open(files::confine(&self.root, ".wolf/cache/files.lock")?)?;
        lock.lock()?;
        Ok(lock)
    }

    /// One atomic edit of the file as it now stands. If someone else writes in between, `change` runs again.
    pub fn edit<T>(
        &self,
        name: &str,
        template: &str,
        mut change: impl FnMut(&str) -> Result<(String, T)>,
    ) -> Result<T> {
        let mut attempt = || {
            let _lock = self.lock_files()?;
            for _ in 0..MOST_EDIT_ATTEMPTS {
                let before = self.read(name)?;
                let text = before.as_deref().unwrap_or(template);
                ensure!(
                    !text::has_conflict_markers(text),
                    "it has a merge conflict; resolve that first"
                );
                let (after, outcome) = change(text)?;
                if after == text
                    || files::replace_if_still(&files::confine(&self.root, name)?, before.as_deref(), &after)?
                {
                    return Ok(outcome);
                }
            }
            bail!("something else keeps changing it; try again")
        };
        attempt().with_context(|| format!("{name} was left as it is"))
    }

    /// Text that may go into a file which git picks up: no secret, and no path of this machine.
    pub fn publishable(&self, text: &str) -> String {
        let (root, home) = (self.root.join(""), user_home().join(""));
        let local = secrets::mask(text).replace(&*root.to_string_lossy(), "");
        if home.parent().is_some() {
            local.replace(&*home.to_string_lossy(), "~/")
        } else {
            local
        }
    }

    /// During a rebase, merge, cherry-pick or bisect, a changed tracked file would get in git's way.
    pub fn is_mid_operation(&self) -> bool {
        let markers = [
            "rebase-merge",
            "rebase-apply",
            "MERGE_HEAD",
            "CHERRY_PICK_HEAD",
            "REVERT_HEAD",
            "BISECT_LOG",
        ];
        self.git
            .as_ref()
            .is_some_and(|git| markers.iter().any(|marker| git.own.join(marker).exists()))
    }

    /// With links resolved and forward slashes; `None` outside the project. The file need not exist.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let path = normalise(path);
        let real = path
            .ancestors()
            .find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)))?;
        let parts: Option<Vec<&str>> = real
            .strip_prefix(&self.root)
            .ok()?
            .iter()
            .map(|part| part.to_str())
            .collect();
        Some(parts?.join("/"))
    }

    /// A folder under `.wolf/cache/`, created if need be.
    pub fn cache(&self, name: &str) -> io::Result<PathBuf> {
        cache_dir(&self.root)?;
        let dir = files::confine(&self.root, format!("{WOLF_DIR}/cache/{name}"))?;
        platform::create_private_dir(&dir)?;
        Ok(dir)
    }
}

pub fn user_home() -> PathBuf {
    directories::BaseDirs::new()
        .map(|dirs| dirs.home_dir().to_owned())
        .unwrap_or_default()
}

/// A home folder that is a repository of dotfiles does not count for the projects below it.
pub fn repository_around(root: &Path) -> Option<GitDirs> {
    let home = user_home().canonicalize().ok();
    GitDirs::around(root).filter(|git| Some(&git.work_tree) != home.as_ref())
}

fn cache_dir(root: &Path) -> io::Result<PathBuf> {
    let dir = files::confine(root, Path::new(WOLF_DIR).join("cache"))?;
    platform::create_private_dir(&dir)?;
    if !dir.join(".gitignore").exists() {
        files::replace(&dir.join(".gitignore"), "*\n")?;
    }
    Ok(dir)
}

fn id_file(root: &Path, git: Option<&GitDirs>) -> PathBuf {
    let Some(git) = git else {
        return files::confine(root, ".wolf/cache/id").unwrap_or_default();
    };
    git.common
        .join(match root.strip_prefix(&git.work_tree).ok().and_then(Path::to_str) {
            None | Some("") => "wolfd-id".to_owned(),
            Some(folder) => format!("wolfd-id-{}", text::short_hash(folder)),
        })
}

fn read_id(file: &Path) -> Option<String> {
    let id = files::read(file).ok()??.trim().to_owned();
    (id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
}

/// `None` where wolfd has never served. It writes nothing. `root` is canonical.
pub fn known_id(root: &Path) -> Option<String> {
    read_id(&id_file(root, repository_around(root).as_ref()))
}

fn read_or_create_id(file: &Path, root: &Path) -> io::Result<String> {
    if !file.exists() {
        let mut draft = tempfile::NamedTempFile::new_in(
            file.parent()
                .filter(|dir| dir.is_absolute())
                .ok_or(ErrorKind::NotFound)?,
        )?;
        // A folder keeps its history when it becomes a repository.
        let earlier = read_id(&id_file(root, None));
        writeln!(
            draft,
            "{}",
            earlier.unwrap_or_else(|| EventId::new(now_micros()).to_string())
        )?;
        // Whoever loses a race reads the winner's id.
        let _ = draft.persist_noclobber(file);
    }
    read_id(file).ok_or(ErrorKind::InvalidData.into())
}

/// Resolves `.` and `..` without asking the file system.
pub fn normalise(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if resolved.file_name().is_some() => drop(resolved.pop()),
            other => resolved.push(other),
        }
    }
    resolved
}
