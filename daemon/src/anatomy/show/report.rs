//! What `show` found, as data. Nothing in it is cut.

use serde::Serialize;

use crate::anatomy::index::Symbol;
use crate::anatomy::target::{Definition, Matched};
use crate::syntax::Kind;
use crate::text;

#[derive(Default, Serialize, ts_rs::TS)]
pub struct Shown {
    pub definitions: Vec<Excerpt>,
    /// The names that have several meanings, of which none is shown.
    pub ambiguous: Vec<Ambiguity>,
    /// The fields and local values that share the name of something that is shown.
    pub passed_over: Vec<Ambiguity>,
    pub failed: Vec<Failure>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Excerpt {
    #[serde(flatten)]
    pub place: Candidate,
    /// The number of the first line of `text`, which starts with any doc comment and attributes.
    pub first_line: i64,
    /// Whole lines, each ending in a line feed.
    pub text: String,
    /// It holds the line that was asked for, but is not named on it.
    pub is_around_line: bool,
    /// What it holds directly.
    #[serde(skip)]
    pub members: Vec<Symbol>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Candidate {
    pub id: String,
    pub path: String,
    pub kind: Kind,
    pub name: String,
    pub start: i64,
    pub end: i64,
    /// An estimate.
    pub tokens: i64,
    pub signature: String,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Ambiguity {
    pub target: String,
    pub candidates: Vec<Alternative>,
}

/// One of a name's meanings.
#[derive(Serialize, ts_rs::TS)]
pub struct Alternative {
    /// Of its first part.
    #[serde(flatten)]
    pub place: Candidate,
    /// Its overloads, accessors, prototypes and bodies.
    pub parts: usize,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Failure {
    pub target: String,
    pub error: String,
}

impl Shown {
    pub fn is_complete(&self) -> bool {
        self.ambiguous.is_empty() && self.failed.is_empty()
    }
}

impl Alternative {
    pub(super) fn new(parts: &[Definition]) -> Self {
        Self {
            place: Candidate::new(&parts[0].path, &parts[0].symbol),
            parts: parts.len(),
        }
    }
}

impl Candidate {
    fn new(path: &str, symbol: &Symbol) -> Self {
        Self {
            id: symbol.id.clone(),
            path: path.to_owned(),
            kind: symbol.kind,
            name: symbol.qualified_name(),
            start: symbol.start,
            end: symbol.end,
            tokens: symbol.tokens,
            signature: symbol.signature.clone(),
        }
    }
}

impl Excerpt {
    pub(super) fn new(definition: &Definition, file_text: &str, file_symbols: &[Symbol]) -> Self {
        let symbol = &definition.symbol;
        let first_line = symbol.lead_line.min(symbol.start).max(1);
        let lines = text::without_bom(file_text).lines().take(symbol.end as usize);
        let is_member = |other: &&Symbol| {
            other
                .parent
                .is_some_and(|parent| parent.0 as usize == definition.position)
        };
        Self {
            place: Candidate::new(&definition.path, symbol),
            first_line,
            text: lines
                .skip(first_line as usize - 1)
                .flat_map(|line| [line, "\n"])
                .collect(),
            is_around_line: definition.matched == Matched::AroundLine,
            members: file_symbols.iter().filter(is_member).cloned().collect(),
        }
    }
}
