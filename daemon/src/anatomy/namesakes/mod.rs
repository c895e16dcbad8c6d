//! The definitions that have a name, such as `run` or `scan::Job::run`, however many files define it.

mod fit;
mod name;
mod packages;
#[cfg(test)]
mod tests;

use anyhow::Result;
use foldhash::HashSet;

use super::index::{Index, Symbol};
use super::skimming::Stored;
use super::symbol::give_ids;
use crate::syntax::Kind;
use crate::syntax::facts::SymbolId;
use fit::{Fit, Judge};
pub use fit::{is_c, is_outside_its_class};
pub use name::{Name, last_part, parts};

#[derive(Clone, Debug)]
pub struct Namesake {
    pub file: i64,
    pub path: String,
    pub position: usize,
    pub symbol: Symbol,
    fit: Fit,
}

/// One file's symbols, which need not come from the index.
pub struct Outlined<'a> {
    pub file: i64,
    pub path: &'a str,
    pub symbols: &'a [Symbol],
}

/// Those that fit best, in the order of paths and lines.
pub fn in_index(index: &Index, name: &Name) -> Result<Vec<Namesake>> {
    let judge = Judge::new(index, name)?;
    let mut found = Vec::new();
    index.skim(candidate_files(index, &judge)?, |file| {
        let (positions, symbols) = decode_relevant(file.path, file.symbols, name);
        let fits = Vec::from_iter(symbols.iter().map(|symbol| judge.fit(file.path, symbol, &symbols)));
        for ((mut symbol, fit), &position) in symbols.into_iter().zip(fits).zip(&positions) {
            let Some(fit) = fit else { continue };
            symbol.parent = symbol.parent.map(|at| SymbolId(positions[at.0 as usize] as u32));
            found.push(Namesake {
                file: file.id,
                path: file.path.to_owned(),
                position,
                symbol,
                fit,
            });
        }
    })?;
    Ok(best(found))
}

/// As [`in_index`], among these files alone.
pub fn in_files(index: &Index, files: &[Outlined], name: &Name) -> Result<Vec<Namesake>> {
    let judge = Judge::new(index, name)?;
    let mut found = Vec::new();
    for &Outlined { file, path, symbols } in files {
        for (position, symbol) in symbols.iter().enumerate() {
            found.extend(judge.fit(path, symbol, symbols).map(|fit| Namesake {
                file,
                path: path.to_owned(),
                position,
                symbol: symbol.clone(),
                fit,
            }));
        }
    }
    Ok(best(found))
}

pub fn files_defining(index: &Index, name: &str) -> Result<Vec<i64>> {
    index.files_defining(name)
}

fn best(found: Vec<Namesake>) -> Vec<Namesake> {
    let (mut bodies, mut found): (Vec<_>, Vec<_>) = found.into_iter().partition(|one| one.fit.lacks_namespaces);
    let best_fit = found.iter().map(|namesake| namesake.fit).min();
    found.retain(|namesake| Some(namesake.fit) == best_fit);
    bodies.retain(|body| {
        let chain = body.symbol.chain(&body.path);
        let declares_it = |one: &Namesake| is_c(&one.path) && ends_with(one.symbol.chain(&one.path), chain);
        found.iter().any(declares_it)
    });
    found.append(&mut bodies);
    // A heading with a definition's name only describes that.
    let is_heading = |namesake: &Namesake| namesake.symbol.kind == Kind::Heading;
    if !found.iter().all(is_heading) {
        found.retain(|namesake| !is_heading(namesake));
    }
    found.sort_by(|a, b| (&a.path, a.position).cmp(&(&b.path, b.position)));
    found
}

/// Whether the last names in `chain` are those in `ending`, whatever separates them.
pub fn ends_with(chain: &str, ending: &str) -> bool {
    Vec::from_iter(parts(chain)).ends_with(&Vec::from_iter(parts(ending)))
}

/// The files that define the name, and that define its last qualifier or may lie in it.
fn candidate_files(index: &Index, judge: &Judge) -> Result<Vec<i64>> {
    let mut files = Vec::new();
    for reading in &judge.name.readings {
        let definers = index.files_defining(reading.name)?;
        let Some(qualifier) = reading.qualifiers.last().filter(|_| !definers.is_empty()) else {
            files.extend(definers);
            continue;
        };
        let with_qualifier: HashSet<i64> = index.files_defining(qualifier)?.into_iter().collect();
        for (file, path) in index.paths_of(definers)? {
            if with_qualifier.contains(&file) || judge.may_lie_in(&path, qualifier) {
                files.push(file);
            }
        }
    }
    Ok(files)
}

/// Decoding is the slow part, so this takes only the symbols that may have the name, their holders, and the modules
/// that a qualifier may mean. Their positions in the file come with them, and each `parent` points into the shorter list.
fn decode_relevant(path: &str, stored: &str, name: &Name) -> (Vec<usize>, Vec<Symbol>) {
    let is_qualified = name.qualifiers().next().is_some();
    let mut decoded: Vec<(usize, Symbol)> = Vec::new();
    let mut holders: HashSet<usize> = HashSet::default();
    // A holder comes before what it holds, so one pass from the end meets them all.
    let lines: Vec<Stored> = stored.lines().map(Stored).collect();
    for (position, line) in lines.into_iter().enumerate().rev() {
        let is_relevant = name.may_be(line.name())
            || holders.contains(&position)
            || (is_qualified && line.kind() == Some(Kind::Module));
        if is_relevant && let Some(symbol) = line.decode() {
            holders.extend(symbol.parent.map(|parent| parent.0 as usize));
            decoded.push((position, symbol));
        }
    }
    let (positions, mut symbols): (Vec<usize>, Vec<Symbol>) = decoded.into_iter().rev().unzip();
    for symbol in &mut symbols {
        let at = symbol
            .parent
            .and_then(|parent| positions.binary_search(&(parent.0 as usize)).ok());
        symbol.parent = at.map(|at| SymbolId(at as u32));
    }
    give_ids(path, &mut symbols);
    (positions, symbols)
}
