//! The functions that have a parameter of some name.

use anyhow::Result;

use super::hit::{Basis, Hit, PARAMETER};
use super::name::Name;
use super::postings;
use crate::anatomy::index::Index;
use crate::anatomy::role::Role;

/// With a role's weight, it is below any definition of the name and above any longer name.
const FOR_PARAMETER: f64 = 1.6;
/// Lifts it above the definitions that have the name but not the qualifier.
const FOR_QUALIFIER: f64 = 3.0;
const FOR_EXACT_SPELLING: f64 = 0.1;
const FOR_IMPORTANCE: f64 = 0.001;

/// A qualifier must be the function, or its owner.
pub fn hits(index: &Index, name: &Name) -> Result<Vec<Hit>> {
    let is_it = |parameter: &str| name.extra_letters_in(parameter) == Some(0);
    let for_qualifier = if name.owner.is_empty() { 0.0 } else { FOR_QUALIFIER };
    let mut hits = Vec::new();
    for file in postings::files_with_parameter(index, &name.joined)? {
        let Some(entry) = index.entry_by_id(file)? else {
            continue;
        };
        let of_file =
            FOR_PARAMETER + for_qualifier + Role::of(&entry.path).weight() + FOR_IMPORTANCE * entry.importance;
        for (position, function) in index.symbols_where(&entry, |stored| stored.parameter_names().any(is_it))? {
            let is_in_scope = name.owner.is_empty() || name.is_owner(&function.name) || name.is_owner(&function.owner);
            if is_in_scope && let Some(parameter) = function.parameter_names().find(|parameter| is_it(parameter)) {
                let for_spelling = if parameter == name.written {
                    FOR_EXACT_SPELLING
                } else {
                    0.0
                };
                let mut hit = Hit::of_symbol(&entry, position, &function, of_file + for_spelling, Basis::Name);
                hit.kind = PARAMETER;
                hit.name = format!("{}({parameter})", hit.name);
                hits.push(hit);
            }
        }
    }
    Ok(hits)
}
