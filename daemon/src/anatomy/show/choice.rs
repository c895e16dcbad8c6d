//! Which of a name's definitions to show, and when to leave the choice to the reader.

use std::collections::BTreeSet;

use crate::anatomy::role::Role;
use crate::anatomy::target::Definition;
use crate::syntax::Kind;

/// Such a file declares what another one defines.
const DECLARING_ENDINGS: [&str; 7] = [".h", ".hh", ".hpp", ".hxx", ".d.ts", ".d.mts", ".pyi"];

pub struct Choice {
    /// The parts of one thing: overloads, a getter and its setter, or a prototype and its body. None if it is unclear.
    pub meant: Vec<Definition>,
    /// The likeliest first.
    pub others: Vec<Definition>,
}

pub fn choose(mut found: Vec<Definition>) -> Choice {
    // A type's name means the type, which holds its constructors or declares them.
    if found.iter().any(|one| one.symbol.kind.has_methods()) {
        found.retain(|one| !(one.symbol.kind.is_callable() && one.symbol.owner == one.symbol.name));
    }
    let has_major = !found.iter().all(is_minor);
    let (mut meant, mut others): (Vec<_>, Vec<_>) = found.into_iter().partition(|one| !has_major || !is_minor(one));
    if is_one_thing(&meant) {
        meant.sort_by_key(|one| !only_declares(&one.path));
    } else {
        others.splice(..0, meant.drain(..));
    }
    others.sort_by_cached_key(|one| (is_minor(one), Role::of(&one.path) != Role::Source));
    Choice { meant, others }
}

fn is_minor(definition: &Definition) -> bool {
    let symbol = &definition.symbol;
    symbol.kind == Kind::Field || (symbol.is_local && symbol.kind.is_value())
}

fn only_declares(path: &str) -> bool {
    DECLARING_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

fn is_one_thing(definitions: &[Definition]) -> bool {
    let paths: BTreeSet<&str> = definitions.iter().map(|one| one.path.as_str()).collect();
    if paths.len() == 1 {
        return definitions.windows(2).all(|pair| chain(&pair[0]) == chain(&pair[1]));
    }
    let declaring = paths.iter().filter(|path| only_declares(path)).count();
    // Only one of the two files may open the namespace, so the chains can differ.
    let has_same_owner = |pair: &[Definition]| pair[0].symbol.owner == pair[1].symbol.owner;
    paths.len() == 2 && declaring == 1 && definitions.windows(2).all(has_same_owner)
}

fn chain(definition: &Definition) -> &str {
    definition.symbol.chain(&definition.path)
}
