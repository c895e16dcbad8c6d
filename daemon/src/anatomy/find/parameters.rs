//! The functions that have a parameter of some name.

use anyhow::Result;

use super::hit::{Basis, Hit, PARAMETER};
use super::name::Name;
use super::postings;
use super::shortlist::{Rating, Shortlist, shortlist};
use crate::anatomy::index::Index;
use crate::anatomy::role::Role;
use crate::anatomy::skimming::{Skimmed, Stored};

/// With a role's weight, it is below any definition of the name and above any longer name.
const FOR_PARAMETER: f64 = 1.6;
/// Lifts it above the definitions that have the name but not the qualifier.
const FOR_QUALIFIER: f64 = 3.0;
const FOR_EXACT_SPELLING: f64 = 0.1;
const FOR_IMPORTANCE: f64 = 0.001;

/// A qualifier must be the function, or its owner. With the hits comes the number of those that were passed over.
pub fn hits(index: &Index, name: &Name) -> Result<(Vec<Hit>, usize)> {
    let files = postings::files_with_parameter(index, &name.joined)?;
    let Shortlist { files, passed_over } = shortlist(index, files, |file| rate(name, file))?;
    let mut hits = Vec::new();
    for file in files {
        let Some(entry) = index.entry_by_id(file)? else {
            continue;
        };
        let symbols = index.stored_symbols(file)?;
        for (position, stored) in symbols.lines().map(Stored).enumerate() {
            if let Some(parameter) = parameter_of(name, stored)
                && let Some(function) = stored.decode()
            {
                let score = score(name, parameter, &entry.path, entry.importance);
                let mut hit = Hit::of_symbol(&entry, position, &function, score, Basis::Name);
                hit.kind = PARAMETER;
                hit.name = format!("{}({parameter})", hit.name);
                hits.push(hit);
            }
        }
    }
    Ok((hits, passed_over))
}

fn rate(name: &Name, file: &Skimmed) -> Option<Rating> {
    let functions = file.symbols.lines().map(Stored);
    let parameters: Vec<&str> = functions.filter_map(|function| parameter_of(name, function)).collect();
    let best = parameters.iter().max_by_key(|parameter| **parameter == name.written)?;
    Some(Rating {
        score: score(name, best, file.path, file.importance),
        namesakes: parameters.len(),
    })
}

fn parameter_of<'a>(name: &Name, function: Stored<'a>) -> Option<&'a str> {
    let mut parameters = function.parameter_names();
    let parameter = parameters.find(|parameter| name.extra_letters_in(parameter) == Some(0))?;
    let is_in_scope = name.owner.is_empty() || name.is_owner(function.name()) || name.is_owner(function.owner());
    is_in_scope.then_some(parameter)
}

fn score(name: &Name, parameter: &str, path: &str, importance: f64) -> f64 {
    let for_qualifier = if name.owner.is_empty() { 0.0 } else { FOR_QUALIFIER };
    let for_spelling = if parameter == name.written {
        FOR_EXACT_SPELLING
    } else {
        0.0
    };
    FOR_PARAMETER + for_qualifier + Role::of(path).weight() + FOR_IMPORTANCE * importance + for_spelling
}
