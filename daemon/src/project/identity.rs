//! A project's generated id, which its worktrees share and which a move does not change.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use wolf_protocol::EventId;
use wolf_protocol::envelope::now_micros;
use wolf_protocol::platform::real_path;
use wolf_protocol::project::{GitDirs, find_root};

use super::files;
use super::paths::user_home;
use super::places::Places;
use super::standing::Standing;
use crate::error::OrWarn;
use crate::text;

const ID_LENGTH: usize = 32;

/// A home folder that is a repository of dotfiles does not count for the projects below it.
pub fn repository_around(root: &Path) -> Option<GitDirs> {
    let git = GitDirs::around(root)?;
    let is_home = real_path(user_home()).is_ok_and(|home| home == git.work_tree);
    if is_home { None } else { Some(git) }
}

/// `None` where wolfd has never served. It writes nothing. `root` is canonical.
pub fn known_id(root: &Path) -> Option<String> {
    let file = id_file(root, repository_around(root).as_ref());
    read_id(&file).or_warn("a project's id cannot be read")?
}

/// Whether the project has a worktree at this very path, and not just a link to one.
pub fn is_root_of(id: &str, root: &Path) -> bool {
    find_root(root) == Some(root)
        && real_path(root).is_ok_and(|real| real == root)
        && known_id(root).as_deref() == Some(id)
}

/// Where the worktree at `root` was before, the latest first. A copy was nowhere before. It writes nothing.
pub fn former_roots(root: &Path) -> Vec<PathBuf> {
    let Some(Places { project, mut roots }) = Places::read(root, repository_around(root).as_ref()) else {
        return Vec::new();
    };
    let is_copy = roots
        .first()
        .is_some_and(|last| last != root && is_root_of(&project, last));
    roots.retain(|former| !is_copy && former != root && !is_root_of(&project, former));
    roots
}

/// Empty if a link would lead it out of the project.
pub fn id_file(root: &Path, git: Option<&GitDirs>) -> PathBuf {
    let Some(git) = git else {
        let file = files::confine(root, ".wolf/cache/id");
        return file.or_warn("a project has no place for its id").unwrap_or_default();
    };
    let subfolder = root.strip_prefix(&git.work_tree).ok().and_then(Path::to_str);
    match subfolder {
        None | Some("") => git.common.join("wolfd-id"),
        Some(folder) => git.common.join(format!("wolfd-id-{}", text::short_hash(folder))),
    }
}

pub fn read_or_create_id(file: &Path, root: &Path, standing: Standing) -> io::Result<String> {
    if !file.exists() {
        // A stranger's `.wolf/` may name any id.
        let earlier = if standing == Standing::Guest {
            None
        } else {
            earlier_id(root)
        };
        create_id(file, earlier)?;
    }
    read_id(file)?.ok_or_else(|| io::Error::new(ErrorKind::InvalidData, format!("{} holds no id", file.display())))
}

fn read_id(file: &Path) -> io::Result<Option<String>> {
    let Some(text) = files::read(file)? else {
        return Ok(None);
    };
    let id = text.trim();
    Ok(is_id(id).then(|| id.to_owned()))
}

fn is_id(text: &str) -> bool {
    text.len() == ID_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The id of a project in a subfolder is filed under that folder's name, which a move changes.
fn id_before_move(root: &Path) -> Option<String> {
    let Places { project, roots } = Places::read(root, None)?;
    let last = roots.first()?;
    (is_id(&project) && last != root && !is_root_of(&project, last)).then_some(project)
}

/// A folder keeps its history when it becomes a repository, and when it moves.
fn earlier_id(root: &Path) -> Option<String> {
    let as_a_folder = read_id(&id_file(root, None)).or_warn("a project's earlier id cannot be read");
    as_a_folder.flatten().or_else(|| id_before_move(root))
}

fn create_id(file: &Path, earlier: Option<String>) -> io::Result<()> {
    let dir = file.parent().filter(|dir| dir.is_absolute());
    let mut draft = tempfile::NamedTempFile::new_in(dir.ok_or(ErrorKind::NotFound)?)?;
    let id = earlier.unwrap_or_else(|| EventId::new(now_micros()).to_string());
    writeln!(draft, "{id}")?;
    match draft.persist_noclobber(file) {
        Ok(_) => Ok(()),
        // Whoever loses a race reads the winner's id.
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(()),
        Err(failure) => Err(failure.error),
    }
}
