//! Who may see what. Each token is one owner-only file.
//!
//! | Token | The file's name | Its content |
//! |---|---|---|
//! | Ordinary | Its scope: `user`, or a project's id | The token |
//! | A reviewer's | `reviewer-` and the token's hash | Its scope |
//!
//! An agent can read its user's files, which is why a token that may review rules is not stored itself.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use subtle::ConstantTimeEq;
use wolf_protocol::{Home, platform};

use crate::error::OrWarn;
use crate::text;

const TOKEN_BYTES: usize = 32;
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

impl Access {
    pub fn sees(&self, project: &str) -> bool {
        self.project.as_ref().is_none_or(|own| own == project)
    }

    fn scope(&self) -> &str {
        self.project.as_deref().unwrap_or(EVERY_PROJECT)
    }
}

fn project_of(scope: String) -> Option<String> {
    (scope != EVERY_PROJECT).then_some(scope)
}

/// A reviewer gets a new token each time. Any other that exists stays, so that links keep working.
pub fn issue(home: &Home, access: &Access) -> Result<String> {
    let token = random_token()?;
    if access.may_review {
        create_unless_present(home, &reviewer_file(home, &token), access.scope())?;
        revoke_oldest_reviewers(home)?;
        return Ok(token);
    }
    let file = folder(home).join(access.scope());
    create_unless_present(home, &file, &token)?;
    Ok(read(&file)?)
}

/// `None` for a token that grants nothing.
pub fn check(home: &Home, token: &str) -> Option<Access> {
    if token.len() != 2 * TOKEN_BYTES {
        return None;
    }
    let file = reviewer_file(home, token);
    if let Some(scope) = if_present(read(&file)) {
        return Some(Access {
            project: project_of(scope),
            may_review: true,
            file,
        });
    }
    let mut ordinary = if_present(files(home))?.into_iter().filter(|file| !is_reviewers(file));
    let file = ordinary.find(|file| holds(file, token))?;
    Some(Access {
        project: project_of(name_of(&file)),
        may_review: false,
        file,
    })
}

/// Swaps a reviewer's token, which may have been seen on a command line, for one that nobody has.
pub fn renew(home: &Home, access: &Access) -> Result<String> {
    if access.may_review {
        fs::remove_file(&access.file)?;
    }
    issue(home, access)
}

fn random_token() -> Result<String> {
    let mut random = [0; TOKEN_BYTES];
    getrandom::fill(&mut random)?;
    Ok(hex::encode(random))
}

fn create_unless_present(home: &Home, file: &Path, content: &str) -> io::Result<()> {
    platform::create_private_dir(&folder(home))?;
    let mut draft = tempfile::NamedTempFile::new_in(home.dir())?;
    draft.write_all(content.as_bytes())?;
    match draft.persist_noclobber(file) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

fn revoke_oldest_reviewers(home: &Home) -> io::Result<()> {
    let mut reviewers = files(home)?;
    reviewers.retain(|file| is_reviewers(file));
    reviewers.sort_by_cached_key(|file| Reverse(if_present(file.metadata().and_then(|file| file.modified()))));
    for file in reviewers.iter().skip(MOST_REVIEWERS) {
        fs::remove_file(file)?;
    }
    Ok(())
}

fn holds(file: &Path, token: &str) -> bool {
    if_present(read(file)).is_some_and(|known| known.as_bytes().ct_eq(token.as_bytes()).into())
}

fn folder(home: &Home) -> PathBuf {
    home.dir().join("tokens")
}

fn reviewer_file(home: &Home, token: &str) -> PathBuf {
    folder(home).join(format!("{REVIEWER}{}", text::sha256(token)))
}

fn files(home: &Home) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder(home))?.map(|entry| Ok(entry?.path())).collect()
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_reviewers(file: &Path) -> bool {
    name_of(file).starts_with(REVIEWER)
}

/// A file that someone has opened up to others is closed again first.
fn read(file: &Path) -> io::Result<String> {
    crate::platform::make_private(file)?;
    fs::read_to_string(file)
}

/// A token is revoked by deleting its file, so an absent one is no fault.
fn if_present<T>(outcome: io::Result<T>) -> Option<T> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        outcome => outcome.or_warn("a token of the dashboard cannot be read"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_a_new_home(test: impl FnOnce(&Home)) {
        let folder = tempfile::tempdir().unwrap();
        test(&Home::at(folder.path()));
    }

    fn access(project: Option<&str>, may_review: bool) -> Access {
        Access {
            project: project.map(str::to_owned),
            may_review,
            ..Access::default()
        }
    }

    #[test]
    fn a_token_grants_what_it_was_issued_for_and_no_more() {
        in_a_new_home(|home| {
            for (project, may_review) in [(None, false), (None, true), (Some("p1"), false), (Some("p1"), true)] {
                let granted = check(home, &issue(home, &access(project, may_review)).unwrap()).unwrap();
                assert_eq!(granted.may_review, may_review);
                assert_eq!((granted.sees("p1"), granted.sees("p2")), (true, project.is_none()));
            }
        });
    }

    #[test]
    fn an_unknown_token_grants_nothing_even_beside_an_empty_file() {
        in_a_new_home(|home| {
            let token = issue(home, &access(None, false)).unwrap();
            fs::write(folder(home).join("p1"), "").unwrap();
            for unknown in ["", &token[1..], &"0".repeat(64)] {
                assert!(check(home, unknown).is_none(), "{unknown}");
            }
        });
    }

    #[test]
    fn renewing_ends_a_reviewers_token_and_keeps_an_ordinary_one() {
        in_a_new_home(|home| {
            let renewed = |token: &str| renew(home, &check(home, token).unwrap()).unwrap();
            let ordinary = issue(home, &access(None, false)).unwrap();
            assert_eq!(renewed(&ordinary), ordinary);
            let reviewers = issue(home, &access(None, true)).unwrap();
            assert!(check(home, &renewed(&reviewers)).unwrap().may_review);
            assert!(check(home, &reviewers).is_none());
        });
    }

    #[test]
    fn only_sixteen_reviewers_tokens_are_kept() {
        in_a_new_home(|home| {
            let tokens: Vec<String> = (0..20).map(|_| issue(home, &access(None, true)).unwrap()).collect();
            assert_eq!(tokens.iter().filter(|token| check(home, token).is_some()).count(), 16);
        });
    }
}
