//! An entry of `cerebrum.md`, and the sections that hold them.

use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::lead_in;
use crate::error::Error;
use crate::memory::input::by_id;
use crate::text;

const ID_LENGTH: usize = 8;
/// Of a hash or a key, as a program gives it and no person types it.
const WHOLE_LENGTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Section {
    DoNotRepeat,
    Preferences,
    Learnings,
    Decisions,
    /// Under a heading of the writer's own, or under none.
    #[value(skip)]
    Other,
}

impl Section {
    pub const ALL: [Self; 5] = [
        Self::DoNotRepeat,
        Self::Preferences,
        Self::Learnings,
        Self::Decisions,
        Self::Other,
    ];
    /// Those that a heading can name, each with what the letters of any title for it contain.
    const USUAL: [(Self, &str); 4] = [
        (Self::DoNotRepeat, "donotrepeat"),
        (Self::Preferences, "preference"),
        (Self::Learnings, "learning"),
        (Self::Decisions, "decision"),
    ];

    pub fn heading(self) -> &'static str {
        match self {
            Self::DoNotRepeat => "Do-Not-Repeat",
            Self::Preferences => "User Preferences",
            Self::Learnings => "Key Learnings",
            Self::Decisions => "Decision Log",
            Self::Other => "Other Notes",
        }
    }

    /// The section that a heading opens, however it is worded.
    pub(super) fn titled(title: &str) -> Option<Self> {
        let title = text::letters(title).replace("dont", "donot");
        let (section, _) = Self::USUAL.into_iter().find(|(_, stem)| title.contains(stem))?;
        Some(section)
    }

    /// The section whose usual heading is all that the line says, as in `**Key Learnings:**`.
    pub(super) fn named_by(line: &str) -> Option<Self> {
        let letters = text::letters(line);
        let mut sections = Self::USUAL.into_iter().map(|(section, _)| section);
        sections.find(|section| text::letters(section.heading()) == letters)
    }
}

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct Entry {
    /// Of the section and the text, so that it changes when either does.
    pub hash: String,
    /// Tells apart the entries that share a hash, by their topics, their dates and then their order.
    pub key: String,
    /// An entry above it has the same hash.
    #[serde(skip)]
    pub(super) is_repeat: bool,
    pub section: Section,
    /// On one line, without its bullet and date.
    pub text: String,
    /// As it was written.
    pub date: Option<String>,
    pub line: usize,
    /// The nearest heading, label or table head above it, unless that only names a usual section or the whole file.
    pub topic: Option<String>,
    /// Its whole lines in the file.
    #[serde(skip)]
    pub(super) bytes: Range<usize>,
}

impl Entry {
    /// What a person types to name this very entry.
    pub fn id(&self) -> &str {
        let whole = if self.is_repeat { &self.key } else { &self.hash };
        &whole[..ID_LENGTH]
    }

    /// What its topic puts before it, if that forbids all that stands under it.
    pub fn prohibition(&self) -> Option<String> {
        lead_in::prohibition_in(self.topic.as_ref()?)
    }

    /// Some or all of its text, after its topic if it would be misread without that.
    pub fn in_context(&self, text: &str) -> String {
        match &self.topic {
            Some(topic) if topic.contains('|') || self.prohibition().is_some() => {
                format!("{}: {text}", topic.trim_matches(['*', '_', ':', ' ']))
            }
            _ => text.to_owned(),
        }
    }
}

/// `id` is the start of a hash, which names the first entry that has it, or else the start of a key.
pub fn find<T>(items: Vec<T>, entry_of: impl Fn(&T) -> &Entry, id: &str) -> Result<T> {
    const LISTING: &str = "wolfctl rule list";
    if items.iter().any(|item| entry_of(item).hash.starts_with(id)) {
        by_id(items, |item| &entry_of(item).hash, id, LISTING)
    } else if id.len() == WHOLE_LENGTH && items.iter().all(|item| entry_of(item).key != id) {
        Err(Error::usage("that entry has changed or gone meanwhile").into())
    } else {
        by_id(items, |item| &entry_of(item).key, id, LISTING)
    }
}

pub fn hash_of(section: Section, text: &str) -> String {
    text::sha256(format!("{}\n{text}", section.heading()))
}
