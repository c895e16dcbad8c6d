//! Having git merge the files in `.wolf/` entry by entry. It is all in the repository's own folder, so it holds on
//! every branch and in every worktree, and nothing of it is committed.

use std::path::Path;

use anyhow::{Context, Result};
use wolf_protocol::project::GitDirs;
use wolf_protocol::{Home, launch};

use super::outcome::Outcome;
use crate::anatomy::export;
use crate::error::Error;
use crate::harness::disk;
use crate::harness::managed::{ManagedFile, Part};
use crate::memory::{buglog, cerebrum, journal};
use crate::project::{self, git};
use crate::text;
use crate::text::marked::Markers;
use crate::text::merging::{Merged, Versions};

/// What `wolfctl merge-driver` exits with after writing a conflict. Any other failure has written nothing.
pub const CONFLICT_CODE: u8 = 10;
const ANNOUNCEMENT: &str = "Git now merges rules, fixes and descriptions entry by entry, through a merge driver in \
                                this clone's own settings. `wolfctl uninstall` removes it.";

const ATTRIBUTES: &str = "info/attributes";
const SECTION: &str = "merge.wolfd";
/// Once for each folder that `init` has run in. The driver goes with the last of them.
const USER_KEY: &str = "merge.wolfd.project";
const DRIVER_KEY: &str = "merge.wolfd.driver";

type Merge = fn(Versions<&str>) -> Result<Merged>;

const MERGED_FILES: [(&str, Merge); 5] = [
    (journal::FILE, journal::merge),
    (cerebrum::FILE, cerebrum::merge),
    (buglog::FILE, buglog::merge),
    (export::MARKDOWN_FILE, |texts| Ok(export::merge_markdown(texts))),
    (export::JSON_FILE, export::merge_json),
];

/// `path` is the file's own, in the repository. The result has our side's line endings and byte order mark.
pub fn merge(path: &str, texts: Versions<&str>) -> Result<Merged> {
    let (_, merge) = MERGED_FILES
        .iter()
        .find(|(name, _)| path.ends_with(name))
        .with_context(|| Error::usage(format!("{path} is not a file that wolfd merges")))?;
    let plain = texts.map(|text| {
        let lines = text::without_lone_returns(text::without_bom(text));
        String::from_iter(lines.lines().flat_map(|line| [line, "\n"]))
    });
    let mut merged = merge(plain.as_ref().map(String::as_str))?;
    let bom = &texts.ours[..texts.ours.len() - text::without_bom(texts.ours).len()];
    merged.text = format!("{bom}{}", text::with_line_endings_of(Some(texts.ours), &merged.text));
    Ok(merged)
}

/// The lines that say which files the driver is for.
fn attributes(git: &GitDirs) -> ManagedFile {
    let mut lines = String::new();
    for (name, _) in MERGED_FILES {
        lines += &format!("**/{name} merge=wolfd\n");
    }
    ManagedFile::in_project(&git.common, ATTRIBUTES, Part::Block(Markers::in_toml(), lines))
}

pub fn is_missing(git: &GitDirs) -> bool {
    let holds = |name: &str, words: &str| disk::text(&git.common.join(name)).is_some_and(|text| text.contains(words));
    !(holds(ATTRIBUTES, "merge=wolfd") && holds("config", "merge-driver"))
}

/// Git's settings are changed through git, which locks them.
pub fn install(home: &Home, root: &Path, outcome: &mut Outcome) -> Result<()> {
    let Some(git) = project::repository_around(root) else {
        return Ok(());
    };
    outcome.carry_out(home, attributes(&git).plan_install()?.as_slice())?;
    let name = root.to_string_lossy();
    if !outcome.dry_run && !users(root)?.iter().any(|user| *user == name) {
        git::ask(root, &["config", "--local", "--add", USER_KEY, &name])?;
    }
    let command = command(&launch::binary(&launch::bin_dir()?, "wolfctl"));
    if registered_command(root)?.as_ref() == Some(&command) {
        return Ok(());
    }
    if !outcome.dry_run {
        if git::ask(root, &["config", "--local", DRIVER_KEY, &command])?.is_none() {
            let note = "Git did not take the merge driver, so it merges .wolf/ line by line.";
            outcome.notes.push(note.to_owned());
            return Ok(());
        }
        outcome.notes.push(ANNOUNCEMENT.to_owned());
    }
    outcome.note_update(&git.common.join("config"));
    Ok(())
}

pub fn remove(home: &Home, root: &Path, outcome: &mut Outcome) -> Result<()> {
    let Some(git) = project::repository_around(root) else {
        return Ok(());
    };
    let name = root.to_string_lossy();
    if is_needed_elsewhere(root)? {
        if !outcome.dry_run {
            git::ask(
                root,
                &["config", "--local", "--fixed-value", "--unset-all", USER_KEY, &name],
            )?;
        }
        return Ok(());
    }
    outcome.carry_out(home, attributes(&git).plan_removal(home)?.as_slice())?;
    if registered_command(root)?.is_none() {
        return Ok(());
    }
    if !outcome.dry_run {
        git::ask(root, &["config", "--local", "--remove-section", SECTION])?.with_context(|| {
            Error::environment("git did not remove the merge driver")
                .hint(format!("Run `git config --remove-section {SECTION}`"))
        })?;
    }
    outcome.note_update(&git.common.join("config"));
    Ok(())
}

/// Whether `init` has run in another folder of the repository too.
pub fn is_needed_elsewhere(root: &Path) -> Result<bool> {
    if project::repository_around(root).is_none() {
        return Ok(false);
    }
    let is_another = |user: &Path| user != root && user.exists();
    Ok(users(root)?.iter().map(Path::new).any(is_another))
}

fn users(root: &Path) -> Result<Vec<String>> {
    let printed = git::ask(root, &["config", "--local", "--get-all", USER_KEY])?;
    Ok(printed.unwrap_or_default().lines().map(str::to_owned).collect())
}

fn registered_command(root: &Path) -> Result<Option<String>> {
    let printed = git::ask(root, &["config", "--local", "--get", DRIVER_KEY])?;
    Ok(printed.map(|line| line.trim_end().to_owned()))
}

/// Git runs it in a shell. Where wolfctl is gone, is too old or fails, git's own merge takes over.
/// That keeps both sides of the journal, to which sessions only add.
fn command(wolfctl: &Path) -> String {
    let program = wolfctl.to_string_lossy().replace('\'', r"'\''").replace('%', "%%");
    format!(
        "'{program}' merge-driver %O %A %B %P 2>/dev/null; case $? in 0) exit 0 ;; {CONFLICT_CODE}) exit 1 ;; esac; \
         case %P in *memory.md) both=--union ;; *) both= ;; esac; git merge-file $both -L ours -L base -L theirs %A %O %B"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_keeps_our_line_endings_whatever_theirs_are() {
        let texts = Versions {
            base: "## Decisions\n- a",
            ours: "\u{feff}## Decisions\r\n- a\r\n- b\r\n",
            theirs: "## Decisions\n- a\n- c",
        };
        let merged = merge("app/.wolf/cerebrum.md", texts).unwrap();
        assert_eq!(merged.text, "\u{feff}## Decisions\r\n- a\r\n- b\r\n- c\r\n");
    }
}
