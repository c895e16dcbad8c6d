//! The definitions that have a name, such as `run` or `scan::Job::run`, however many files define it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::HashSet;
use rusqlite::OptionalExtension;

use super::index::{Index, Symbol};
use super::paths::{folder_of, stem_of};
use super::skimming::Stored;
use super::symbol::give_ids;
use super::terms;
use crate::syntax::Kind;
use crate::syntax::facts::SymbolId;

const SEPARATORS: [char; 6] = ['.', ':', '#', '\\', '/', '>'];
/// They mark a name in some languages, and people often leave them out.
const SIGILS: [char; 3] = ['#', '$', '@'];
/// Qualifiers that say nothing about where a definition is.
const RELATIVE_QUALIFIERS: [&str; 7] = ["crate", "self", "Self", "super", "this", "$this", "prototype"];
const MOST_READINGS: usize = 16;

/// A name as it was typed. Some names hold separators themselves, so each separator gives another reading.
pub struct Name<'a> {
    readings: Vec<Reading<'a>>,
}

struct Reading<'a> {
    /// Owners, modules, files or folders, from the outermost in.
    qualifiers: Vec<&'a str>,
    name: &'a str,
}

#[derive(Clone, Debug)]
pub struct Namesake {
    pub file: i64,
    pub path: String,
    pub position: usize,
    pub symbol: Symbol,
    fit: Fit,
}

/// The least is the best, and earlier fields count first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// An `impl` block or a heading bears the name of something else.
    is_stand_in: bool,
    is_spelt_otherwise: bool,
    qualified: Qualified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Qualified {
    /// The last qualifier is its owner, or its file or a folder if it has none.
    Directly,
    InOtherCase,
    FromFurtherOut,
}

impl<'a> Name<'a> {
    pub fn new(typed: &'a str) -> Self {
        let mut readings = Vec::new();
        for text in [Some(typed), typed.strip_suffix("()")].into_iter().flatten() {
            let after_separators = text.rmatch_indices(SEPARATORS).map(|(at, _)| at + 1);
            for at in after_separators.take(MOST_READINGS).chain([0]) {
                let (scope, name) = text.split_at(at);
                if !name.is_empty() && !name.starts_with(':') {
                    let qualifiers = parts(scope).filter(|part| !RELATIVE_QUALIFIERS.contains(part));
                    readings.push(Reading {
                        qualifiers: qualifiers.collect(),
                        name,
                    });
                }
            }
        }
        Self { readings }
    }

    fn may_be(&self, name: &str) -> bool {
        self.readings.iter().any(|reading| is_alike(reading.name, name))
    }
}

/// `run`, of `Job.run()`.
pub fn last_part(typed: &str) -> &str {
    parts(typed.trim_end_matches("()")).last().unwrap_or(typed)
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(SEPARATORS).map(|part| part.trim_end_matches('-'));
    // Type arguments are no part of an owner's name.
    let parts = parts.map(|part| part.split_once('<').map_or(part, |(name, _)| name));
    parts.filter(|part| !part.is_empty())
}

fn is_alike(typed: &str, name: &str) -> bool {
    let (typed, name) = (typed.trim_start_matches(SIGILS), name.trim_start_matches(SIGILS));
    typed.eq_ignore_ascii_case(name)
}

/// Those that fit best, in the order of paths and lines.
pub fn best(mut found: Vec<Namesake>) -> Vec<Namesake> {
    let best_fit = found.iter().map(|namesake| namesake.fit).min();
    found.retain(|namesake| Some(namesake.fit) == best_fit);
    // A heading with a definition's name only describes that.
    let is_heading = |namesake: &Namesake| namesake.symbol.kind == Kind::Heading;
    if !found.iter().all(is_heading) {
        found.retain(|namesake| !is_heading(namesake));
    }
    found.sort_by(|a, b| (&a.path, a.position).cmp(&(&b.path, b.position)));
    found
}

pub fn in_index(index: &Index, name: &Name) -> Result<Vec<Namesake>> {
    let mut found = Vec::new();
    for (file, path) in candidate_files(index, name)? {
        let (positions, symbols) = decode_relevant(&path, &index.stored_symbols(file)?, name);
        for mut namesake in in_file(file, &path, &symbols, name) {
            namesake.position = positions[namesake.position];
            namesake.symbol.parent = namesake
                .symbol
                .parent
                .map(|at| SymbolId(positions[at.0 as usize] as u32));
            found.push(namesake);
        }
    }
    Ok(best(found))
}

/// The files that define the name, and that define its last qualifier or have it in their path.
fn candidate_files(index: &Index, name: &Name) -> Result<BTreeSet<(i64, String)>> {
    let mut select = index
        .db
        .prepare_cached("SELECT path FROM files WHERE id = ? AND NOT hidden")?;
    let mut files = BTreeSet::new();
    for reading in &name.readings {
        let definers = files_defining(index, reading.name)?;
        let qualifier = reading.qualifiers.last().filter(|_| !definers.is_empty());
        let with_qualifier: HashSet<i64> = match qualifier {
            Some(qualifier) => files_defining(index, qualifier)?.into_iter().collect(),
            None => HashSet::default(),
        };
        let in_path = qualifier.map(|qualifier| terms::joined(qualifier)).unwrap_or_default();
        for file in definers {
            let path: Option<String> = select.query_row([file], |row| row.get(0)).optional()?;
            if let Some(path) = path
                && (qualifier.is_none() || with_qualifier.contains(&file) || terms::joined(&path).contains(&in_path))
            {
                files.insert((file, path));
            }
        }
    }
    Ok(files)
}

pub fn files_defining(index: &Index, name: &str) -> Result<Vec<i64>> {
    let mut select = index.db.prepare_cached("SELECT doc FROM postings WHERE term = ?")?;
    let files = select.query_map([format!("={}", terms::joined(name))], |row| row.get(0))?;
    Ok(files.collect::<Result<_, _>>()?)
}

/// Decoding is the slow part, so this takes only the symbols that may have the name, their holders and the modules.
/// Their positions in the file come with them, and each `parent` points into the shorter list.
fn decode_relevant(path: &str, stored: &str, name: &Name) -> (Vec<usize>, Vec<Symbol>) {
    let lines: Vec<Stored> = stored.lines().map(Stored).collect();
    let mut wanted = Vec::new();
    for (position, line) in lines.iter().enumerate() {
        if line.kind() == Kind::Module.name() || name.may_be(line.name()) {
            wanted.push(position);
        }
    }
    let mut decoded = BTreeMap::new();
    while let Some(position) = wanted.pop() {
        if !decoded.contains_key(&position)
            && let Some(line) = lines.get(position)
            && let Some(symbol) = line.decode(path)
        {
            wanted.extend(symbol.parent.map(|parent| parent.0 as usize));
            decoded.insert(position, symbol);
        }
    }
    let (positions, mut symbols): (Vec<usize>, Vec<Symbol>) = decoded.into_iter().unzip();
    for symbol in &mut symbols {
        let at = symbol
            .parent
            .and_then(|parent| positions.binary_search(&(parent.0 as usize)).ok());
        symbol.parent = at.map(|at| SymbolId(at as u32));
    }
    give_ids(path, &mut symbols);
    (positions, symbols)
}

/// However well they fit.
pub fn in_file(file: i64, path: &str, symbols: &[Symbol], name: &Name) -> Vec<Namesake> {
    let mut found = Vec::new();
    for (position, symbol) in symbols.iter().enumerate() {
        let fits = name
            .readings
            .iter()
            .filter_map(|reading| reading.fit(path, symbol, symbols));
        if let Some(fit) = fits.min() {
            found.push(Namesake {
                file,
                path: path.to_owned(),
                position,
                symbol: symbol.clone(),
                fit,
            });
        }
    }
    found
}

impl Reading<'_> {
    fn fit(&self, path: &str, symbol: &Symbol, symbols: &[Symbol]) -> Option<Fit> {
        if !is_alike(self.name, &symbol.name) {
            return None;
        }
        Some(Fit {
            qualified: self.qualified(path, symbol, symbols)?,
            is_stand_in: matches!(symbol.kind, Kind::Impl | Kind::Heading),
            is_spelt_otherwise: self.name != symbol.name,
        })
    }

    /// The qualifiers must all be among the symbol's scopes, in their order.
    fn qualified(&self, path: &str, symbol: &Symbol, symbols: &[Symbol]) -> Option<Qualified> {
        let Some(&last) = self.qualifiers.last() else {
            return Some(Qualified::Directly);
        };
        let mut places: Vec<&str> = parts(folder_of(path)).chain(parts(stem_of(path))).collect();
        // `namespace App;` holds what follows it, without being its parent.
        let modules = symbols
            .iter()
            .filter(|other| other.kind == Kind::Module && other.line < symbol.line);
        let declared = modules
            .filter(|module| module.signature.starts_with("namespace") || module.signature.starts_with("package"));
        places.extend(declared.flat_map(|module| parts(&module.owner).chain(parts(&module.name))));
        let owners = owners(symbol, symbols);

        let is_same = |scope: &str, qualifier: &str| terms::joined(scope) == terms::joined(qualifier);
        let mut scopes = places.iter().chain(&owners);
        for qualifier in &self.qualifiers {
            scopes.find(|scope| is_same(scope, qualifier))?;
        }
        let direct = if owners.is_empty() {
            &places[..]
        } else {
            &owners[owners.len() - 1..]
        };
        Some(if direct.contains(&last) {
            Qualified::Directly
        } else if direct.iter().any(|scope| is_same(scope, last)) {
            Qualified::InOtherCase
        } else {
            Qualified::FromFurtherOut
        })
    }
}

/// From the outermost in.
fn owners<'a>(symbol: &'a Symbol, symbols: &'a [Symbol]) -> Vec<&'a str> {
    let parent_of = |symbol: &Symbol| symbols.get(symbol.parent?.0 as usize);
    let mut written: Vec<&str> = Vec::new();
    for held in std::iter::successors(Some(symbol), |held| parent_of(held)).take(symbols.len()) {
        let holder = parent_of(held).map(|holder| holder.name.as_str());
        if holder != Some(&held.owner) {
            written.push(&held.owner);
        }
        written.extend(holder);
    }
    written.into_iter().rev().flat_map(parts).collect()
}
