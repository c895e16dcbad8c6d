//! Why a result is passed on as it is.

use std::fmt;

use super::family::Family;
use crate::project::config::Governing;

#[derive(Clone, Debug, PartialEq)]
pub enum Whole {
    Short,
    NothingHeld,
    TooLarge,
    AgentCutsAsMuch,
    /// Its family's mode forbids a change.
    Switch(Family, Governing),
    /// The key that is set to forbid it.
    Setting(&'static str),
    Instructions,
    WorkingFile,
    Range,
    Context,
    OneFile,
    Review,
    MayHoldDiff,
    Findings,
    UnknownShape,
    TooLittleSaved,
    BackedOff,
    Experiment,
    AskedAgain,
    FetchesCutLines,
    SavedCopy,
    CopyNotSaved,
    AfterFailedEdit,
    ShowsUndoneEdit,
    Failed,
    /// The agent would not take a replacement for this result.
    NotReplaceable,
    AgentAnswersRepeats,
    /// Where that hook is set.
    OtherHookRewrites(String),
    OtherHookMayRedact(String),
}

impl fmt::Display for Whole {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let reason = match self {
            Self::Short => "it is short",
            Self::NothingHeld => "it is new, or too little of it is already in the context",
            Self::AgentCutsAsMuch => "the agent itself cuts it to about the same size",
            Self::TooLarge => "it is too large to look through in time",
            Self::Switch(family, Governing::Off) => &format!("the {} family is off", family.key()),
            Self::Switch(Family::Unknown, _) => "the unknown family is never cut unless set to replace",
            Self::Switch(family, Governing::Fold) => &format!("the {} family is set to fold, not to cut", family.key()),
            Self::Switch(family, _) => &format!("the {} family is set to suggest", family.key()),
            Self::Setting(key) => &format!("{key} is off"),
            Self::Experiment => "governor.experiment leaves this session unshortened",
            Self::Instructions => "it holds instructions",
            Self::WorkingFile => "it is a plan, a note or a settings file",
            Self::Range => "the call asked for these exact lines",
            Self::Context => "the call asked for context lines",
            Self::OneFile => "it is the diff of one named file",
            Self::Review => "it is a diff under review",
            Self::MayHoldDiff => "repeats stay in what may hold a diff",
            Self::Findings => "the matches are in one file, in logs or without names",
            Self::UnknownShape => "its shape is not one that can be cut safely",
            Self::TooLittleSaved => "a shorter form would save too little",
            Self::BackedOff => "backed off, because such results kept being fetched again",
            Self::AskedAgain => "asked again",
            Self::FetchesCutLines => "it fetches lines that were left out",
            Self::SavedCopy => "it reads a saved copy",
            Self::CopyNotSaved => "the original could not be saved",
            Self::AfterFailedEdit => "an edit of the file failed",
            Self::ShowsUndoneEdit => "an edit of the file seems to have been undone",
            Self::Failed => "the command failed or was interrupted",
            Self::NotReplaceable => "the agent cannot have this result replaced",
            Self::AgentAnswersRepeats => "this version of the agent answers repeated reads by itself",
            Self::OtherHookRewrites(place) => &format!("another hook rewrites results ({place})"),
            Self::OtherHookMayRedact(place) => {
                &format!("it seems to hold a secret, which another hook may redact ({place})")
            }
        };
        out.write_str(reason)
    }
}
