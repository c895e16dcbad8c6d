//! One answer to a query: a symbol, some lines or a whole file.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use serde::Serialize;

use crate::anatomy::index::{Entry, Symbol};
use crate::anatomy::paths::name_of;
use crate::text;

pub(super) const PARAMETER: &str = "parameter";

#[derive(Debug, Serialize, ts_rs::TS)]
pub struct Hit {
    /// A symbol's stable id. A parameter or some lines have that of the definition around them, and a file has none.
    pub id: Option<String>,
    pub path: String,
    pub start: i64,
    pub end: i64,
    /// A symbol's kind, "parameter", "lines" or "file".
    pub kind: &'static str,
    pub name: String,
    /// An estimate.
    pub tokens: i64,
    /// A symbol's signature, or a file's description.
    pub detail: String,
    #[serde(skip)]
    pub entry: Entry,
    #[serde(skip)]
    pub score: f64,
    /// Among the file's symbols.
    #[serde(skip)]
    pub(super) position: Option<usize>,
    #[serde(skip)]
    pub(super) basis: Basis,
}

/// Why something is a hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Basis {
    /// It has the name that was asked for, in some style.
    Name,
    /// Its name holds all of the query.
    LongerName,
    Path,
    Words,
}

impl Hit {
    pub(super) fn of_file(entry: Entry, score: f64, basis: Basis) -> Self {
        Self {
            id: None,
            position: None,
            basis,
            path: entry.path.clone(),
            start: 1,
            end: entry.lines.max(1),
            kind: "file",
            name: name_of(&entry.path).to_owned(),
            tokens: entry.tokens,
            detail: entry.description.clone(),
            entry,
            score,
        }
    }

    pub(super) fn of_symbol(entry: &Entry, position: usize, symbol: &Symbol, score: f64, basis: Basis) -> Self {
        Self {
            id: None,
            position: Some(position),
            basis,
            path: entry.path.clone(),
            start: symbol.start,
            end: symbol.end,
            kind: symbol.kind.name(),
            name: symbol.qualified_name(),
            tokens: symbol.tokens,
            detail: symbol.signature.clone(),
            entry: entry.clone(),
            score,
        }
    }

    /// Only some lines of this file or definition. They keep a definition's name and id.
    pub(super) fn cut_to(self, file_text: &str, lines: RangeInclusive<usize>) -> Self {
        let (start, end) = lines.into_inner();
        let passage: String = file_text.split_inclusive('\n').take(end).skip(start - 1).collect();
        Self {
            start: start as i64,
            end: end as i64,
            kind: "lines",
            tokens: text::tokens(&passage),
            ..self
        }
    }

    pub fn has_the_name(&self) -> bool {
        self.basis == Basis::Name
    }

    pub(super) fn is_parameter(&self) -> bool {
        self.kind == PARAMETER
    }

    /// Equal scores go by place, so that a query always gives the same list.
    pub(super) fn best_first(&self, other: &Self) -> Ordering {
        let by_place = || (&self.path, self.position).cmp(&(&other.path, other.position));
        other.score.total_cmp(&self.score).then_with(by_place)
    }
}
