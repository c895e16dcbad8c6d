//! An enrolled worktree: its identity, its configuration and its `.wolf/` files.

mod cache;
pub mod changes;
pub mod config;
mod declaring;
pub mod files;
pub mod git;
pub mod head;
mod identity;
mod layers;
pub mod nested;
mod paths;
mod patience;
pub mod pauses;
pub mod personal;
mod places;
pub mod privacy;
pub mod settings;
pub mod standing;
pub mod unstaged;
pub mod watched;
pub mod whereabouts;
pub mod worktrees;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
use wolf_protocol::global;
use wolf_protocol::platform::real_path;
use wolf_protocol::project::{GitDirs, WOLF_DIR, find_root, proof};

use crate::error::{Error, OrWarn};
use crate::platform::separators::replace_folder;
use crate::text;
use crate::text::secrets;
use config::{Config, Layer};
pub use identity::{former_roots, is_root_of, known_id, repository_around};
use layers::Layers;
pub use paths::{normalise, user_home};
use personal::Personal;
use standing::Standing;
use watched::{Stamp, Watched};

const LONGEST_WAIT_FOR_LOCK: Duration = Duration::from_secs(10);

pub struct Project {
    /// Canonical.
    pub root: PathBuf,
    /// Shared by every worktree of the repository, and unchanged by a move.
    pub id: String,
    pub git: Option<GitDirs>,
    pub standing: Standing,
    /// When it was opened, only its `.wolf/` said that it is enrolled.
    pub lacks_proof: bool,
    state_root: PathBuf,
    id_file: PathBuf,
    /// Of `id_file`, when the id was read.
    id_stamp: Option<Stamp>,
    has_left: AtomicBool,
    former_roots: OnceLock<Vec<PathBuf>>,
    config: Watched<Layer>,
    layers: Layers,
}

impl Project {
    pub fn around(dir: &Path) -> Result<Self> {
        let Some(root) = find_root(dir) else {
            let error = Error::usage(format!("{} is not in an enrolled project", dir.display()));
            return Err(error.hint("Run `wolfctl init` in the project.").into());
        };
        Ok(Self::open(root)?)
    }

    pub fn open(root: &Path) -> io::Result<Self> {
        let root = real_path(root)?;
        let git = repository_around(&root);
        if git.is_none() {
            cache::prepare(&root).or_warn("the folder for a project's id cannot be made");
        }
        let id_file = identity::id_file(&root, git.as_ref());
        let standing = Standing::of(&root, git.as_ref());
        let state_root = standing.state_root(&root, git.as_ref());
        let id = match identity::read_or_create_id(&id_file, &root, standing) {
            Ok(id) => id,
            // Its events must not go under another name meanwhile.
            Err(error) if id_file.exists() && may_pass(&error) => return Err(error),
            // A project that cannot be written to is still served.
            Err(error) => {
                tracing::warn!(%error, "a project is served under a name made from its path");
                text::short_hash(root.as_os_str().as_encoded_bytes())
            }
        };
        Ok(Self {
            id,
            git,
            standing,
            lacks_proof: global::followed().is_some_and(|home| proof(home, &root).is_none()),
            id_stamp: Stamp::of(&id_file),
            id_file,
            has_left: AtomicBool::new(false),
            former_roots: OnceLock::new(),
            config: Watched::new(&state_root, config::FILE),
            state_root,
            layers: Layers::default(),
            root,
        })
    }

    /// A stand-in for replaying logs, in an empty folder. It belongs to no repository, whatever lies around that.
    pub fn stand_in(root: &Path, id: String) -> Self {
        Self {
            id,
            git: None,
            standing: Standing::Enrolled,
            lacks_proof: false,
            state_root: root.to_owned(),
            id_file: PathBuf::new(),
            id_stamp: None,
            has_left: AtomicBool::new(false),
            former_roots: OnceLock::new(),
            config: Watched::new(root, config::FILE),
            layers: Layers::default(),
            root: root.to_owned(),
        }
    }

    /// False once another repository has taken this one's place, it has been served in another, or its standing has changed.
    pub fn is_current(&self) -> bool {
        !self.has_left.load(Ordering::Relaxed)
            && Stamp::of(&self.id_file) == self.id_stamp
            && Standing::of(&self.root, self.git.as_ref()) == self.standing
    }

    pub fn is_guest(&self) -> bool {
        self.standing == Standing::Guest
    }

    /// For whatever needs rules, fixes or another file of `.wolf/`.
    pub fn ensure_memory(&self) -> Result<(), Error> {
        if !self.is_guest() {
            return Ok(());
        }
        let error = Error::usage("this repository has no memory yet, since only your global hooks serve it");
        Err(
            error.hint(if standing::has_unread_memory(&self.root, self.git.as_ref()) {
                standing::ASK_THE_USER
            } else {
                "Run `wolfctl init` in it"
            }),
        )
    }

    /// The folder whose `.wolf/` counts. For a guest that is not its root, and it holds only the cache.
    pub fn state_root(&self) -> &Path {
        &self.state_root
    }

    /// As [`files::confine`], with a name in `.wolf/` taken from [`Self::state_root`].
    pub fn confine(&self, name: impl AsRef<Path>) -> io::Result<PathBuf> {
        let is_state = name.as_ref().starts_with(WOLF_DIR);
        files::confine(if is_state { &self.state_root } else { &self.root }, name)
    }

    /// Whoever reads its settings for a person has to open it with this.
    pub fn with_settings_of(self, personal: Arc<Personal>) -> Self {
        Self {
            layers: Layers::with(personal),
            ..self
        }
    }

    /// As they apply, with the person's own over the project's.
    pub fn config(&self) -> Arc<Config> {
        self.layers.over(self.shared_settings(), &self.id)
    }

    pub fn shared_settings(&self) -> Arc<Layer> {
        self.config.get(|text, _| Layer::of_project(text))
    }

    /// Every file that a setting may come from.
    pub fn settings_files(&self) -> Vec<PathBuf> {
        let mut files = self.layers.personal_files(&self.id);
        files.push(self.state_root.join(config::FILE));
        files
    }

    /// A file's text; `None` if it is absent.
    pub fn read(&self, name: &str) -> Result<Option<String>> {
        self.confine(name)
            .and_then(|path| files::read(&path))
            .with_context(|| format!("{name} cannot be read"))
    }

    /// Held while a `.wolf/` file is read and rewritten, by the daemon and by wolfctl alike.
    pub fn lock_files(&self) -> io::Result<std::fs::File> {
        cache::lock(&self.state_root, LONGEST_WAIT_FOR_LOCK)
    }

    /// One atomic edit of the file as it now stands, or of `template` if it is absent.
    /// If someone else rewrites the file in between, `change` runs again.
    pub fn edit<T>(
        &self,
        name: &str,
        template: &str,
        mut change: impl FnMut(&str) -> Result<(String, T)>,
    ) -> Result<T> {
        self.ensure_memory()?;
        let change_if_sound = |before: Option<&str>| {
            let text = before.unwrap_or(template);
            if text::has_conflict_markers(text) {
                return Err(Error::config("it has a merge conflict; resolve that first").into());
            }
            let (after, outcome) = change(text)?;
            let changed = if after == text { None } else { Some(after) };
            Ok((changed, outcome))
        };
        let edit = || {
            let _lock = self.lock_files()?;
            let path = files::confine(&self.root, name).with_context(|| format!("{name} cannot be read"))?;
            files::edit(&path, name, change_if_sound)
        };
        edit().with_context(|| format!("{name} was left as it is"))
    }

    /// Text that may go into a file which git picks up: no secret, and no path of this machine.
    pub fn publishable(&self, text: &str) -> String {
        self.with_portable_paths(&secrets::mask_real_ones(text))
    }

    /// Paths in the project become relative to it, and others in the user's home start with `~`.
    pub fn with_portable_paths(&self, text: &str) -> String {
        let without_root = replace_folder(text, &self.root, "");
        let home = user_home();
        if home.parent().is_none() {
            return without_root;
        }
        replace_folder(&without_root, &home, "~/")
    }

    /// During a rebase, merge, cherry-pick or bisect, a changed tracked file would get in git's way.
    /// It may run git.
    pub fn is_mid_operation(&self) -> bool {
        self.git.as_ref().is_some_and(head::is_mid_operation)
    }

    /// With links resolved and forward slashes; `None` outside the project. The file need not exist.
    pub fn relative(&self, path: &Path) -> Option<String> {
        paths::relative(&self.root, path)
    }

    /// A folder under `.wolf/cache/`, created if need be.
    pub fn cache(&self, name: &str) -> io::Result<PathBuf> {
        cache::subfolder(&self.state_root, name)
    }
}

/// Such as too many open files, and unlike a file that holds no id or is someone else's.
fn may_pass(error: &io::Error) -> bool {
    error.raw_os_error().is_some() && error.kind() != io::ErrorKind::PermissionDenied
}

/// A project in a folder of its own, which goes when the first value is dropped.
#[cfg(test)]
pub fn throwaway() -> (tempfile::TempDir, Project) {
    let dir = tempfile::tempdir().unwrap();
    let project = Project::open(dir.path()).unwrap();
    (dir, project)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAME: &str = ".wolf/notes.md";

    #[test]
    fn a_project_keeps_its_id() {
        let (dir, project) = throwaway();
        assert_eq!(Project::open(dir.path()).unwrap().id, project.id);
        assert_eq!(known_id(&project.root), Some(project.id));
    }

    #[test]
    fn an_edit_starts_from_the_template_and_one_that_changes_nothing_writes_nothing() {
        let (_dir, project) = throwaway();
        project
            .edit(NAME, "# Notes\n", |text| Ok((text.to_owned(), ())))
            .unwrap();
        assert_eq!(project.read(NAME).unwrap(), None);
        project
            .edit(NAME, "# Notes\n", |text| Ok((format!("{text}a\n"), ())))
            .unwrap();
        assert_eq!(project.read(NAME).unwrap().unwrap(), "# Notes\na\n");
    }

    #[test]
    fn a_file_with_a_merge_conflict_is_not_edited() {
        let (_dir, project) = throwaway();
        std::fs::write(project.root.join(NAME), "<<<<<<< ours\n=======\n>>>>>>> theirs\n").unwrap();
        let error = project.edit(NAME, "", |_| Ok((String::new(), ()))).unwrap_err();
        assert_eq!(crate::error::kind_of(&error), crate::error::Kind::Config);
        assert_eq!(
            format!("{error:#}"),
            ".wolf/notes.md was left as it is: it has a merge conflict; resolve that first"
        );
    }

    #[test]
    fn publishable_text_has_no_secret_and_no_path_to_the_project() {
        let (_dir, project) = throwaway();
        let text = format!("{} has password=hunter22", project.root.join("a.rs").display());
        assert_eq!(project.publishable(&text), "a.rs has password=[masked]");
    }
}
