//! Changing a tracked file unasked, which is harmless only beside work that git has yet to be given.
//!
//! In a clean tree the change would be all that `git status` shows, and would stop a checkout.

use std::time::Duration;

use anyhow::Result;

use super::patience::Patience;
use super::privacy::is_private;
use super::{Project, files, git};

/// They go on a command line.
const MOST_PATHS: usize = 400;
const LONGEST_WAIT_FOR_GIT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unstaged {
    New,
    Modified,
    Deleted,
}

pub struct Work {
    pub path: String,
    pub state: Unstaged,
}

/// Runs `write`, which changes `written`, if any of `paths` differs from what git has staged. Says whether the change
/// stands: it is taken back if a commit or a stash overtakes it.
pub fn beside_work(
    project: &Project,
    paths: &[String],
    written: &[&str],
    write: impl FnOnce(&[Work]) -> Result<()>,
) -> Result<bool> {
    let is_off_limits = is_private(&project.root) && written.iter().any(|name| git::is_tracked(&project.root, name));
    if is_off_limits || project.is_mid_operation() {
        return Ok(false);
    }
    let work = work_among(project, paths)?;
    if work.is_empty() {
        return Ok(false);
    }
    let read_all = || {
        written
            .iter()
            .map(|name| project.read(name))
            .collect::<Result<Vec<_>>>()
    };
    let before = read_all()?;
    write(&work)?;
    let after = read_all()?;
    if after == before || !was_overtaken(project, &work, written)? {
        return Ok(true);
    }
    for ((name, before), after) in written.iter().zip(before).zip(after) {
        if let Some(before) = before {
            files::replace_if_still(&files::confine(&project.root, name)?, after.as_deref(), &before)?;
        }
    }
    Ok(false)
}

pub fn has_change(project: &Project, path: &str) -> Result<bool> {
    Ok(!work_among(project, &[path.to_owned()])?.is_empty())
}

/// Whether git has taken the work, and left our change behind.
fn was_overtaken(project: &Project, work: &[Work], written: &[&str]) -> Result<bool> {
    let Some(git) = &project.git else { return Ok(false) };
    let mut patience = Patience::of(LONGEST_WAIT_FOR_GIT);
    while git.own.join("index.lock").exists() && patience.pause() {}

    let mut paths: Vec<String> = written.iter().map(|&name| name.to_owned()).collect();
    let others = work.iter().filter(|work| !written.contains(&work.path.as_str()));
    paths.extend(others.map(|work| work.path.clone()));
    let left = work_among(project, &paths)?;
    let is_our_change = |work: &Work| written.contains(&work.path.as_str()) && work.state == Unstaged::Modified;
    Ok(paths.len() > written.len() && !left.is_empty() && left.iter().all(is_our_change))
}

/// Outside a repository, every file is new.
fn work_among(project: &Project, paths: &[String]) -> Result<Vec<Work>> {
    let paths = &paths[..paths.len().min(MOST_PATHS)];
    let work_on = |path: &str, state_if_present| {
        let is_present = project.root.join(path).symlink_metadata().is_ok();
        Work {
            path: path.to_owned(),
            state: if is_present {
                state_if_present
            } else {
                Unstaged::Deleted
            },
        }
    };
    if project.git.is_none() || paths.is_empty() {
        return Ok(paths.iter().map(|path| work_on(path, Unstaged::New)).collect());
    }
    let mut arguments = vec!["--literal-pathspecs", "ls-files", "-z", "-t"];
    arguments.extend(["--modified", "--others", "--exclude-standard", "--"]);
    arguments.extend(paths.iter().map(String::as_str));
    let listed = git::ask(&project.root, &arguments)?.unwrap_or_default();
    let mut work = Vec::new();
    for (tag, path) in listed.split('\0').filter_map(|line| line.split_once(' ')) {
        work.push(work_on(
            path,
            if tag == "?" { Unstaged::New } else { Unstaged::Modified },
        ));
    }
    Ok(work)
}
