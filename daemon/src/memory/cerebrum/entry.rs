//! An entry of `cerebrum.md`, and the sections that hold them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Section {
    DoNotRepeat,
    Preferences,
    Learnings,
    Decisions,
}

impl Section {
    pub const ALL: [Self; 4] = [Self::DoNotRepeat, Self::Preferences, Self::Learnings, Self::Decisions];

    pub fn heading(self) -> &'static str {
        match self {
            Self::DoNotRepeat => "Do-Not-Repeat",
            Self::Preferences => "User Preferences",
            Self::Learnings => "Key Learnings",
            Self::Decisions => "Decision Log",
        }
    }

    /// What the letters of any title for it contain.
    fn stem(self) -> &'static str {
        match self {
            Self::DoNotRepeat => "donotrepeat",
            Self::Preferences => "preference",
            Self::Learnings => "learning",
            Self::Decisions => "decision",
        }
    }

    /// The section that a heading opens, however it is worded.
    pub(super) fn titled(title: &str) -> Option<Self> {
        let title = text::letters(title).replace("dont", "donot");
        Self::ALL.into_iter().find(|section| title.contains(section.stem()))
    }

    /// The section whose usual heading is all that the line says, as in `**Key Learnings:**`.
    pub(super) fn named_by(line: &str) -> Option<Self> {
        let letters = text::letters(line);
        Self::ALL
            .into_iter()
            .find(|section| text::letters(section.heading()) == letters)
    }
}

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct Entry {
    /// Of the section and the text, so that it changes when either does.
    pub hash: String,
    pub section: Section,
    /// On one line, without its bullet and date.
    pub text: String,
    /// As it was written.
    pub date: Option<String>,
    pub line: usize,
    /// Its whole lines in the file.
    #[serde(skip)]
    pub(super) bytes: Range<usize>,
}

pub fn hash_of(section: Section, text: &str) -> String {
    text::sha256(format!("{}\n{text}", section.heading()))
}
