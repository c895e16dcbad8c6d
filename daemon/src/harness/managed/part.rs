//! The kinds of part that a file can hold.

use anyhow::Result;
use serde_json::Value;

use super::{hooks, member, whole};
use crate::text::json;
use crate::text::marked::{self, Markers};

pub enum Part {
    /// One group of handlers per event, under `hooks`.
    Hooks(Vec<(&'static str, Value)>),
    /// One value in a JSON file, under these keys. It runs a binary of ours.
    Member(&'static [&'static str], Value),
    /// No value of ours under these keys any more.
    NoMember(&'static [&'static str]),
    /// One of those, in a file whose agent allows comments.
    AmongComments(Box<Part>),
    /// The whole file. One that a person wrote or changed is left alone.
    Whole(String),
    /// Lines between two markers.
    Block(Markers, String),
    /// One line of an ignore file.
    IgnoreLine {
        line: String,
        /// Worktrees share the file, and another still relies on this line.
        is_needed_elsewhere: bool,
    },
}

impl Part {
    pub fn among_comments(self) -> Self {
        Self::AmongComments(Box::new(self))
    }

    pub(super) fn put_in(&self, text: &str) -> Result<String> {
        if matches!(self, Self::Hooks(_) | Self::Member(..)) {
            // Its agent would take nothing from a file with a comment in it.
            json::parse(text)?;
        }
        self.put_in_any(text)
    }

    fn put_in_any(&self, text: &str) -> Result<String> {
        match self {
            Self::AmongComments(part) => part.put_in_any(text),
            Self::Hooks(groups) => hooks::put_in(text, groups),
            Self::Member(keys, value) => member::put_in(text, keys, value),
            Self::NoMember(keys) => member::take_out(text, keys),
            Self::Whole(body) => Ok(whole::put_in(text, body)),
            Self::Block(markers, body) => Ok(marked::put_in(text, markers, body)),
            Self::IgnoreLine { line, .. } => Ok(marked::put_in(text, &Markers::of_ignored(line), line)),
        }
    }

    pub(super) fn take_out(&self, text: &str) -> Result<String> {
        match self {
            Self::AmongComments(part) => part.take_out(text),
            Self::Hooks(_) => hooks::take_out(text),
            Self::Member(keys, _) | Self::NoMember(keys) => member::take_out(text, keys),
            Self::Whole(_) => Ok(whole::take_out(text)),
            Self::Block(markers, _) => Ok(marked::take_out(text, markers)),
            Self::IgnoreLine {
                is_needed_elsewhere: true,
                ..
            } => Ok(text.to_owned()),
            Self::IgnoreLine { line, .. } => Ok(marked::take_out(text, &Markers::of_ignored(line))),
        }
    }
}
