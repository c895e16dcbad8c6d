//! A definition as the index stores it: one line of tab-separated fields.

use std::fmt::Write;

use foldhash::HashMap;
use serde::Serialize;

use crate::syntax::facts::SymbolId;
use crate::syntax::{self, Kind};
use crate::text;

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Symbol {
    /// The file's path, `#`, and the names from the outermost holder in. Namesakes after the first end in `~2`, `~3`….
    /// No edit that leaves those alone changes it.
    pub id: String,
    pub kind: Kind,
    pub name: String,
    pub owner: String,
    pub start: i64,
    pub end: i64,
    /// An estimate.
    pub tokens: i64,
    pub is_local: bool,
    pub signature: String,
    /// The line of its name.
    pub line: i64,
    /// Where its doc comment and attributes start, or else `start`.
    #[serde(skip)]
    pub lead_line: i64,
    #[serde(skip)]
    pub parent: Option<SymbolId>,
    /// Their names, each followed by a space.
    #[serde(skip)]
    pub parameters: String,
}

impl Symbol {
    pub fn qualified_name(&self) -> String {
        if self.owner.is_empty() {
            self.name.clone()
        } else {
            format!("{}.{}", self.owner, self.name)
        }
    }

    /// The names in its id, without the path before them and the `~2` that tells namesakes apart.
    pub fn chain(&self, path: &str) -> &str {
        let names = self.id.get(path.len() + 1..).unwrap_or_default();
        match names.rsplit_once('~') {
            Some((chain, number)) if number.parse::<u32>().is_ok() => chain,
            _ => names,
        }
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.parameters.split_terminator(' ')
    }

    pub(super) fn encode(symbols: &[syntax::Symbol]) -> String {
        let mut out = String::new();
        for symbol in symbols {
            let tokens = (symbol.bytes.len() as f64 / text::CHARS_PER_CODE_TOKEN).ceil() as u64;
            _ = write!(
                out,
                "{}\t{}\t{}\t{}\t{}\t{tokens}\t{}\t{}\t{}\t{}\t{}\t",
                symbol.kind.name(),
                symbol.name,
                symbol.owner,
                symbol.start,
                symbol.end,
                u8::from(symbol.is_local),
                symbol.signature,
                symbol.name_line,
                symbol.lead_line,
                // Counted from 1, which leaves 0 for the top level.
                symbol.parent.map_or(0, |parent| parent.0 + 1),
            );
            for parameter in &symbol.parameters {
                out.extend([parameter, " "]);
            }
            out.push('\n');
        }
        out
    }

    pub(super) fn decode_all(path: &str, stored: &str) -> Vec<Self> {
        let mut symbols = Self::decode_without_ids(path, stored);
        give_ids(path, &mut symbols);
        symbols
    }

    /// Quicker, for a search that reads many files and shows few of their symbols.
    pub(super) fn decode_without_ids(path: &str, stored: &str) -> Vec<Self> {
        let symbols: Option<Vec<Self>> = stored.lines().map(Self::decode).collect();
        symbols.unwrap_or_else(|| {
            tracing::warn!("a stored symbol of {path} lacks some of its fields");
            Vec::new()
        })
    }

    /// `None` for a line that is not a whole symbol.
    pub(super) fn decode(line: &str) -> Option<Self> {
        // On fields this short, going by characters is quicker than a search for one.
        let mut fields = line.split(['\t']);
        Some(Self {
            id: String::new(),
            kind: Kind::from_name(fields.next()?)?,
            name: fields.next()?.to_owned(),
            owner: fields.next()?.to_owned(),
            start: fields.next()?.parse().ok()?,
            end: fields.next()?.parse().ok()?,
            tokens: fields.next()?.parse().ok()?,
            is_local: fields.next()? == "1",
            signature: fields.next()?.to_owned(),
            line: fields.next()?.parse().ok()?,
            lead_line: fields.next()?.parse().ok()?,
            parent: fields.next()?.parse::<u32>().ok()?.checked_sub(1).map(SymbolId),
            parameters: fields.next()?.to_owned(),
        })
    }
}

pub(super) fn give_ids(path: &str, symbols: &mut [Symbol]) {
    let mut chains: Vec<String> = Vec::with_capacity(symbols.len());
    let mut counts: HashMap<String, usize> = HashMap::default();
    for position in 0..symbols.len() {
        let (earlier, rest) = symbols.split_at_mut(position);
        let symbol = &mut rest[0];
        let chain = match symbol
            .parent
            .map(|parent| parent.0 as usize)
            .filter(|&at| at < position)
        {
            Some(at) if symbol.owner == earlier[at].name => format!("{}.{}", chains[at], symbol.name),
            // In `namespace n { void Job::run() {} }`, the owner is not what holds it.
            Some(at) => format!("{}.{}", chains[at], symbol.qualified_name()),
            None => symbol.qualified_name(),
        };
        // An `impl` block bears its type's name, and must not take the type's id by moving above it.
        let mark = if symbol.kind == Kind::Impl { "~impl" } else { "" };
        symbol.id = format!("{path}#{chain}{mark}");
        let count = counts.entry(symbol.id.clone()).or_default();
        *count += 1;
        if *count > 1 {
            _ = write!(symbol.id, "~{count}");
        }
        chains.push(chain);
    }
}
