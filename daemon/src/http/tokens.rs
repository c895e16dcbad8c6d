//! Who may see what. Each token is one owner-only file.
//!
//! An agent can read its user's files, so of a token that may review rules only the hash is kept.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use subtle::ConstantTimeEq;
use wolf_protocol::{Home, platform};

use crate::text;

const EVERY_PROJECT: &str = "user";
const REVIEWER: &str = "reviewer-";
const MOST_REVIEWERS: usize = 16;

#[derive(Clone, Default)]
pub struct Access {
    /// The one project that it sees, if it does not see all.
    pub project: Option<String>,
    pub may_review: bool,
    /// The file that grants it.
    pub file: PathBuf,
}

fn folder(home: &Home) -> PathBuf {
    home.dir().join("tokens")
}

fn files(home: &Home) -> impl Iterator<Item = (String, PathBuf)> {
    let entries = std::fs::read_dir(folder(home)).into_iter().flatten().flatten();
    entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
}

fn read(path: &Path) -> std::io::Result<String> {
    crate::platform::make_private(path)?;
    std::fs::read_to_string(path)
}

pub fn issue(home: &Home, access: &Access) -> Result<String> {
    let mut random = [0; 32];
    getrandom::fill(&mut random)?;
    let (token, scope) = (hex::encode(random), access.project.as_deref().unwrap_or(EVERY_PROJECT));
    let (name, content) = match access.may_review {
        true => (format!("{REVIEWER}{}", text::sha256(&token)), scope),
        false => (scope.to_owned(), token.as_str()),
    };
    platform::create_private_dir(&folder(home))?;
    let (mut draft, path) = (tempfile::NamedTempFile::new_in(home.dir())?, folder(home).join(name));
    draft.write_all(content.as_bytes())?;
    // A token that exists stays, so that links keep working.
    let _ = draft.persist_noclobber(&path);
    let stored = read(&path)?;
    let mut reviewers: Vec<PathBuf> = files(home)
        .filter(|file| file.0.starts_with(REVIEWER))
        .map(|file| file.1)
        .collect();
    reviewers.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|file| file.modified()).ok()));
    reviewers
        .iter()
        .skip(MOST_REVIEWERS)
        .try_for_each(std::fs::remove_file)?;
    Ok(if access.may_review { token } else { stored })
}

pub fn check(home: &Home, token: &str) -> Option<Access> {
    let access = |scope: String, may_review, file| Access {
        project: Some(scope).filter(|scope| scope != EVERY_PROJECT),
        may_review,
        file,
    };
    let file = folder(home).join(format!("{REVIEWER}{}", text::sha256(token)));
    if let Ok(scope) = read(&file) {
        return Some(access(scope, true, file));
    }
    let is_it = |path: &Path| {
        read(path).is_ok_and(|known| token.len() == 64 && known.as_bytes().ct_eq(token.as_bytes()).into())
    };
    files(home)
        .find(|(name, path)| !name.starts_with(REVIEWER) && is_it(path))
        .map(|(scope, file)| access(scope, false, file))
}

/// Swaps a reviewer's token, which may have been seen on a command line, for one that nobody has.
pub fn renew(home: &Home, access: &Access) -> Result<String> {
    access
        .may_review
        .then(|| std::fs::remove_file(&access.file))
        .transpose()?;
    issue(home, access)
}
