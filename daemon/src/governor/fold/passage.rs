//! The lines of one result, as hashes, and the name by which a marker points to them.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::quality::FixedState;

use crate::text::{self, regex};

const LONGEST_CALL_NAME: usize = 80;

pub type LineHash = u64;

pub fn hash_line(line: &str) -> LineHash {
    FixedState::default().hash_one(line)
}

/// Equal to no line's hash, since no line holds a line end.
pub fn unmatchable() -> LineHash {
    hash_line("\n")
}

pub fn hash_lines(text: &str) -> Vec<LineHash> {
    text::split_lines(text).map(hash_line).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Read(PathBuf),
    Written(PathBuf),
    Output {
        /// The command, or a search as its tool was given it.
        call: String,
        /// What a marker calls it.
        name: String,
    },
}

impl Origin {
    pub fn output(call: &str) -> Self {
        Self::Output {
            call: call.to_owned(),
            name: short_name(call),
        }
    }

    /// Whether a marker would name both alike.
    pub fn has_name_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Output { name, .. }, Self::Output { name: other, .. }) => name == other,
            _ => self.file() == other.file(),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Read(path) | Self::Written(path) => Some(path),
            Self::Output { .. } => None,
        }
    }
}

/// Long commands often differ only at one end, by a file or a range.
fn short_name(call: &str) -> String {
    let call = text::one_line(call);
    if call.chars().count() <= LONGEST_CALL_NAME {
        return call;
    }
    let call = regex!(r"^cd \S+ && ").replace(&call, "…");
    let characters: Vec<char> = call.chars().collect();
    if characters.len() <= LONGEST_CALL_NAME {
        return call.into_owned();
    }
    let (start, end) = (
        &characters[..LONGEST_CALL_NAME / 2],
        &characters[characters.len() - LONGEST_CALL_NAME / 2..],
    );
    start.iter().chain(&['…']).chain(end).collect()
}

/// Where a passage stands in the context.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub origin: Origin,
    /// Its line numbers: those of the file, or of the output.
    pub lines: Range<usize>,
    /// The model has edited the file since.
    pub is_edited: bool,
    /// Lines that the model wrote in its edits have taken the place of some, so the numbers no longer fit.
    pub holds_edits: bool,
    /// It is a diff, whose lines are held without their signs.
    pub has_diff_signs: bool,
}

/// The lines of one result, or of one written file.
#[derive(Clone, Debug)]
pub struct Passage {
    pub(super) source: Arc<Source>,
    pub(super) hashes: Vec<LineHash>,
    /// It reaches to the end of its file or output.
    is_to_end: bool,
}

impl Passage {
    pub fn whole(origin: Origin, hashes: Vec<LineHash>) -> Self {
        Self {
            is_to_end: true,
            ..Self::part(origin, 1, hashes)
        }
    }

    /// A diff is never folded itself, but it shows the new text of a file, which a later print may repeat.
    pub fn of_diff(origin: Origin, lines: &[&str]) -> Self {
        let hashes = lines
            .iter()
            .map(|line| hash_line(line.strip_prefix(['+', ' ']).unwrap_or(line)));
        let mut passage = Self::whole(origin, hashes.collect());
        Arc::make_mut(&mut passage.source).has_diff_signs = true;
        passage
    }

    pub fn part(origin: Origin, first_line: usize, mut hashes: Vec<LineHash>) -> Self {
        hashes.shrink_to_fit();
        let lines = first_line..first_line.saturating_add(hashes.len());
        let source = Source {
            origin,
            lines,
            is_edited: false,
            holds_edits: false,
            has_diff_signs: false,
        };
        Self {
            source: Arc::new(source),
            hashes,
            is_to_end: false,
        }
    }

    pub fn bytes(&self) -> usize {
        let name = match &self.source.origin {
            Origin::Read(path) | Origin::Written(path) => path.capacity(),
            Origin::Output { call, name } => call.capacity() + name.capacity(),
        };
        // The queue may have room for twice its passages.
        2 * size_of::<Self>() + size_of::<Source>() + name + size_of_val(&self.hashes[..])
    }

    pub(super) fn replace_once(&mut self, before: &[LineHash], after: &[LineHash]) -> bool {
        let mut places = self
            .hashes
            .windows(before.len())
            .enumerate()
            .filter(|(_, window)| *window == before);
        let (Some((start, _)), None) = (places.next(), places.next()) else {
            return false;
        };
        self.hashes = [&self.hashes[..start], after, &self.hashes[start + before.len()..]].concat();
        Arc::make_mut(&mut self.source).holds_edits = true;
        true
    }

    /// Whether it is a later look at all that `older` shows. A marker could not tell the two apart.
    pub(super) fn supersedes(&self, older: &Self) -> bool {
        let (new, old) = (&self.source, &older.source);
        let covers = new.lines.start <= old.lines.start && (self.is_to_end || new.lines.end >= old.lines.end);
        covers && new.origin.has_name_of(&old.origin)
    }
}
