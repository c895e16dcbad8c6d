//! Changing a file that other programs write to at the same time, and that take no lock of ours.
//!
//! A rename would throw the old file away, with whatever reaches it after our last look. So the draft and the
//! file exchange names, and we look at the displaced file once its writers are done. Lines that were appended
//! to it are carried over. If it was rewritten, it goes back, and the edit starts again from it.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};

use super::{reading, writing};
use crate::error::Error;
use crate::platform;
use crate::platform::shared_files::{self, Writers};
use crate::project::patience::Patience;

const MOST_ATTEMPTS: usize = 20;
/// How long another program may keep the file open for writing before the edit is refused.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// A program that has looked the name up, but not yet opened the file, does not show as a writer.
const TIME_TO_OPEN: Duration = Duration::from_millis(5);
/// What writers are given where the system does not say whether there are any.
const TIME_TO_WRITE: Duration = Duration::from_millis(25);

/// One atomic edit of the file as it now stands. `change` gets its text, or `None` if it is absent, and returns
/// the new text, or `None` to leave it. If someone else rewrites the file in between, `change` runs again.
/// `name` is what an error calls the file.
pub fn edit<T>(
    path: &Path,
    name: &str,
    mut change: impl FnMut(Option<&str>) -> Result<(Option<String>, T)>,
) -> Result<T> {
    edit_bytes(path, name, |before| {
        let before = before.map(|bytes| reading::into_text(bytes.to_vec())).transpose();
        let before = before.with_context(|| format!("{name} cannot be read"))?;
        let (after, outcome) = change(before.as_deref())?;
        Ok((after.map(String::into_bytes), outcome))
    })
}

pub(super) fn edit_bytes<T>(
    path: &Path,
    name: &str,
    mut change: impl FnMut(Option<&[u8]>) -> Result<(Option<Vec<u8>>, T)>,
) -> Result<T> {
    for _ in 0..MOST_ATTEMPTS {
        let before = read_between_writes(path, name)?;
        let (after, outcome) = change(before.as_deref())?;
        let Some(after) = after else { return Ok(outcome) };
        if replace_bytes_if_still(path, before.as_deref(), &after)? {
            return Ok(outcome);
        }
    }
    Err(Error::environment("something else keeps changing it; try again").into())
}

/// Replaces the file in one step, unless someone has rewritten it since it held `before`.
/// Lines that were appended since then follow `after`.
pub fn replace_if_still(path: &Path, before: Option<&str>, after: &str) -> io::Result<bool> {
    replace_bytes_if_still(path, before.map(str::as_bytes), after.as_bytes())
}

pub(super) fn replace_bytes_if_still(path: &Path, before: Option<&[u8]>, after: &[u8]) -> io::Result<bool> {
    // The slow part comes first, which leaves only an instant between the look and the exchange.
    let draft = writing::draft(path, after)?;
    let Some(before) = before else {
        return create(draft, path);
    };
    match Exchange::make(draft, path, before, after)? {
        Some(exchange) => exchange.settle(),
        None => Ok(false),
    }
}

fn create(draft: NamedTempFile, path: &Path) -> io::Result<bool> {
    match draft.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(failure) => Err(failure.error),
    }
}

/// A file that is being overwritten is empty or cut short until its writer is done.
fn read_between_writes(path: &Path, name: &str) -> Result<Option<Vec<u8>>> {
    let unreadable = || format!("{name} cannot be read");
    let Some(file) = reading::open_if_present(path).with_context(unreadable)? else {
        return Ok(None);
    };
    let _lease = wait_for_writers(&file)?;
    Ok(Some(reading::bytes_of(&file).with_context(unreadable)?))
}

/// Never gives [`Writers::Some`].
fn wait_for_writers(file: &File) -> io::Result<Writers<'_>> {
    let mut patience = Patience::of(LONGEST_WAIT);
    loop {
        match shared_files::writers_of(file) {
            Writers::Some => {}
            none_known => return Ok(none_known),
        }
        if !patience.pause() {
            let message = "another program has it open for writing; try again once that is done";
            return Err(io::Error::new(ErrorKind::ResourceBusy, message));
        }
    }
}

/// What was appended to `then` to give `now`. `None` if it was rewritten.
fn appended<'a>(then: &[u8], now: &'a [u8]) -> Option<&'a [u8]> {
    let rest = now.strip_prefix(then)?;
    // Any text at all starts with an empty one, and half a line cannot be moved.
    (rest.is_empty() || then.ends_with(b"\n")).then_some(rest)
}

/// Two files that have just exchanged names.
struct Exchange<'a> {
    path: &'a Path,
    /// What we put at `path`.
    placed: Vec<u8>,
    /// The name that the displaced file has now. Dropping it removes the file.
    spare: TempPath,
    /// What the file at `path` held at our last look.
    expected: Vec<u8>,
}

impl<'a> Exchange<'a> {
    /// `None` if the file was rewritten or removed.
    fn make(mut draft: NamedTempFile, path: &'a Path, before: &[u8], after: &[u8]) -> io::Result<Option<Self>> {
        let Some(current) = reading::open_if_present(path)? else {
            return Ok(None);
        };
        let lease = wait_for_writers(&current)?;
        let expected = reading::bytes_of(&current)?;
        let Some(new_lines) = appended(before, &expected) else {
            return Ok(None);
        };
        draft.write_all(new_lines)?;
        let placed = [after, new_lines].concat();
        let spare = draft.into_temp_path();
        if !platform::REPLACES_OPEN_FILES {
            drop(lease);
            drop(current);
        }
        match shared_files::exchange(&spare, path) {
            Ok(()) => Ok(Some(Self {
                path,
                placed,
                spare,
                expected,
            })),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Whether the edit stands. If it does not, the other program's file is back in its place.
    fn settle(mut self) -> io::Result<bool> {
        match self.late_lines() {
            Ok(Some(lines)) => {
                self.carry_over(&lines);
                Ok(true)
            }
            Ok(None) => self.undo().map(|()| false),
            Err(error) => self.undo().and(Err(error)),
        }
    }

    /// What was appended to the displaced file, once its writers are done. `None` if it was rewritten.
    fn late_lines(&self) -> io::Result<Option<Vec<u8>>> {
        let look = || -> io::Result<_> {
            let now = reading::bytes_of(&reading::open(&self.spare)?)?;
            Ok(appended(&self.expected, &now).map(<[u8]>::to_vec))
        };
        // A rewritten file goes back at once, before its writer can read ours in its place.
        if look()?.is_none() {
            return Ok(None);
        }
        std::thread::sleep(TIME_TO_OPEN);
        let displaced = reading::open(&self.spare)?;
        let writers = wait_for_writers(&displaced)?;
        if matches!(writers, Writers::Unknown) {
            std::thread::sleep(TIME_TO_WRITE);
        }
        look()
    }

    /// The file that we had placed is displaced in its turn, and may have been written to in its short time.
    fn undo(&mut self) -> io::Result<()> {
        for _ in 0..MOST_ATTEMPTS {
            // If it cannot be read it still goes back, and whatever then differs from it counts as newer.
            let theirs = reading::open(&self.spare).and_then(|file| reading::bytes_of(&file));
            if let Err(error) = shared_files::exchange(&self.spare, self.path) {
                self.keep_displaced(&error);
                return Err(error);
            }
            self.expected = std::mem::replace(&mut self.placed, theirs.unwrap_or_default());
            match self.late_lines() {
                Ok(Some(lines)) => {
                    self.carry_over(&lines);
                    return Ok(());
                }
                // It was rewritten once more, and the latest writer wins.
                Ok(None) => {}
                Err(error) => {
                    self.keep_displaced(&error);
                    return Err(error);
                }
            }
        }
        let error = io::Error::other("something else keeps changing it; try again");
        self.keep_displaced(&error);
        Err(error)
    }

    fn carry_over(&mut self, lines: &[u8]) {
        if lines.is_empty() {
            return;
        }
        let file = shared_files::never_blocking(File::options().append(true)).open(self.path);
        if let Err(error) = file.and_then(|mut file| file.write_all(lines)) {
            self.keep_displaced(&error);
        }
    }

    fn keep_displaced(&mut self, cause: &io::Error) {
        self.spare.disable_cleanup(true);
        let (path, spare) = (self.path.display(), self.spare.display());
        tracing::warn!("what another program wrote to {path} is kept in {spare}: {cause}");
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::PathBuf;

    use super::*;

    struct Notes {
        dir: tempfile::TempDir,
        path: PathBuf,
    }

    impl Notes {
        fn holding(text: &str) -> Self {
            let dir = tempfile::tempdir().unwrap();
            let path = dir.path().join("notes.md");
            fs::write(&path, text).unwrap();
            Self { dir, path }
        }

        /// An edit from "old" to "ours", stopped right after the exchange.
        fn exchanged(&self) -> Exchange<'_> {
            let draft = writing::draft(&self.path, "ours\n").unwrap();
            Exchange::make(draft, &self.path, b"old\n", b"ours\n").unwrap().unwrap()
        }

        fn text(&self) -> String {
            assert_eq!(fs::read_dir(self.dir.path()).unwrap().count(), 1, "a file was left");
            fs::read_to_string(&self.path).unwrap()
        }
    }

    fn appender(path: &Path) -> File {
        File::options().append(true).open(path).unwrap()
    }

    #[test]
    fn lines_appended_before_the_exchange_follow_the_edit() {
        let notes = Notes::holding("old\ntheirs\n");
        assert!(replace_if_still(&notes.path, Some("old\n"), "ours\n").unwrap());
        assert_eq!(notes.text(), "ours\ntheirs\n");
    }

    #[test]
    fn a_file_that_was_rewritten_created_or_filled_meanwhile_is_left() {
        for before in [Some("old\n"), None, Some(""), Some("the")] {
            let notes = Notes::holding("theirs\n");
            assert!(!replace_if_still(&notes.path, before, "ours\n").unwrap());
            assert_eq!(notes.text(), "theirs\n");
        }
    }

    #[test]
    fn a_line_that_reaches_the_displaced_file_is_carried_over() {
        let notes = Notes::holding("old\n");
        let exchange = notes.exchanged();
        appender(&exchange.spare).write_all(b"late\n").unwrap();
        assert!(exchange.settle().unwrap());
        assert_eq!(notes.text(), "ours\nlate\n");
    }

    #[test]
    fn a_displaced_file_that_was_rewritten_goes_back_with_the_lines_appended_since() {
        let notes = Notes::holding("old\n");
        let exchange = notes.exchanged();
        fs::write(&exchange.spare, "theirs\n").unwrap();
        appender(&notes.path).write_all(b"late\n").unwrap();
        assert!(!exchange.settle().unwrap());
        assert_eq!(notes.text(), "theirs\nlate\n");
    }

    #[test]
    fn of_two_rewrites_around_the_exchange_the_later_wins() {
        let notes = Notes::holding("old\n");
        let exchange = notes.exchanged();
        fs::write(&exchange.spare, "earlier\n").unwrap();
        fs::write(&notes.path, "later\n").unwrap();
        assert!(!exchange.settle().unwrap());
        assert_eq!(notes.text(), "later\n");
    }

    #[test]
    #[cfg_attr(not(target_os = "linux"), ignore = "only Linux says who has a file open")]
    fn a_writer_that_stays_gets_its_file_back() {
        let notes = Notes::holding("old\n");
        let exchange = notes.exchanged();
        let mut writer = appender(&exchange.spare);
        assert_eq!(exchange.settle().unwrap_err().kind(), ErrorKind::ResourceBusy);
        writer.write_all(b"much later\n").unwrap();
        assert_eq!(notes.text(), "old\nmuch later\n");
    }
}
