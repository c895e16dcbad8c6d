//! What one pipeline's output looks like.

use super::condenser::Condenser;
use super::family::Family;
use super::{diff, listing, print, search};

#[derive(Debug)]
pub enum Shape {
    Search(search::Query),
    Diff(diff::Query),
    Print(print::Query),
    Listing(listing::Query),
    /// The text of an `echo`, which marks a place in the output.
    Echo(String),
    /// A few lines, as from `pwd` or `git status`, that look like no other shape.
    Remark,
    /// The log of a program, in no form that we can read.
    Run {
        family: Family,
        /// The output is already cut, filtered, quietened or sent to a file.
        is_capped: bool,
    },
}

impl Shape {
    pub const UNKNOWN: Self = Self::Run {
        family: Family::Unknown,
        is_capped: false,
    };

    pub const PATHS: Self = Self::Listing(listing::Query::Paths);

    pub fn condenser(&self) -> Option<&dyn Condenser> {
        match self {
            Self::Search(query) => Some(query),
            Self::Diff(query) => Some(query),
            Self::Print(query) => Some(query),
            Self::Listing(query) => Some(query),
            Self::Echo(_) | Self::Remark | Self::Run { .. } => None,
        }
    }

    pub fn family(&self) -> Family {
        match self {
            Self::Run { family, .. } => *family,
            _ => self.condenser().map_or(Family::Unknown, Condenser::family),
        }
    }

    pub fn is_run(&self) -> bool {
        matches!(self, Self::Run { .. })
    }

    pub fn is_paths(&self) -> bool {
        matches!(self, Self::Listing(listing::Query::Paths))
    }
}
