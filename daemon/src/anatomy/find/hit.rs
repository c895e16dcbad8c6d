//! One answer to a query: a symbol or a whole file.

use std::cmp::Ordering;

use serde::Serialize;

use crate::anatomy::index::{Entry, Symbol};
use crate::anatomy::paths::name_of;

#[derive(Debug, Serialize, ts_rs::TS)]
pub struct Hit {
    pub path: String,
    pub start: i64,
    pub end: i64,
    /// A symbol's kind, or "file".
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
}

impl Hit {
    pub(super) fn of_file(entry: Entry, score: f64) -> Self {
        Self {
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

    pub(super) fn of_symbol(entry: &Entry, symbol: &Symbol, score: f64) -> Self {
        Self {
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

    /// Equal scores go by place, so that a query always gives the same list.
    pub(super) fn best_first(&self, other: &Self) -> Ordering {
        let by_place = || (&self.path, self.start).cmp(&(&other.path, other.start));
        other.score.total_cmp(&self.score).then_with(by_place)
    }
}
