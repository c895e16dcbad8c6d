//! Which of a name's definitions to show, and when to leave the choice to the reader.

use crate::anatomy::namesakes::{ends_with, is_c, is_outside_its_class};
use crate::anatomy::role::Role;
use crate::anatomy::target::Definition;
use crate::syntax::Kind;

/// Such a file declares what another one defines.
const DECLARING_ENDINGS: [&str; 7] = [".h", ".hh", ".hpp", ".hxx", ".d.ts", ".d.mts", ".pyi"];
/// Joining compares every two things, so it is left undone among more.
const MOST_JOINED: usize = 300;

/// The parts of one thing: overloads, a getter and its setter, or a prototype and its body. There is at least one.
pub type Parts = Vec<Definition>;

pub struct Choice {
    /// Empty if it is unclear.
    pub meant: Parts,
    /// The likeliest first.
    pub others: Vec<Parts>,
}

/// `found` is in the order of paths and lines.
pub fn choose(mut found: Vec<Definition>) -> Choice {
    // A type's name means the type, which holds its constructors or declares them.
    if found.iter().any(|one| one.symbol.kind.has_methods()) {
        found.retain(|one| !(one.symbol.kind.is_callable() && ends_with(&one.symbol.owner, &one.symbol.name)));
    }
    let has_major = !found.iter().all(is_minor);
    let (major, minor): (Vec<_>, Vec<_>) = found.into_iter().partition(|one| !has_major || !is_minor(one));
    let mut others = things(major);
    let meant = if others.len() == 1 || is_declared_and_defined(&others) {
        others.sort_by_key(|parts| !only_declares(&parts[0].path));
        others.drain(..).flatten().collect()
    } else {
        Vec::new()
    };
    others.extend(things(minor));
    others.sort_by_cached_key(|parts| (is_minor(&parts[0]), Role::of(&parts[0].path) != Role::Source));
    Choice { meant, others }
}

fn is_minor(definition: &Definition) -> bool {
    let symbol = &definition.symbol;
    symbol.kind == Kind::Field || (symbol.is_local && symbol.kind.is_value())
}

fn only_declares(path: &str) -> bool {
    DECLARING_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

fn things(definitions: Vec<Definition>) -> Vec<Parts> {
    let mut things: Vec<Parts> = Vec::new();
    for one in definitions {
        let mut in_its_file = things.iter_mut().rev().take_while(|parts| parts[0].path == one.path);
        match in_its_file.find(|parts| chain(&parts[0]) == chain(&one)) {
            Some(parts) => parts.push(one),
            None => things.push(vec![one]),
        }
    }
    if things.len() > MOST_JOINED {
        return things;
    }
    join_bodies(things)
}

/// A C++ member that is written outside its class joins its declaration, if just one class can be meant.
fn join_bodies(things: Vec<Parts>) -> Vec<Parts> {
    let is_body = |parts: &Parts| parts.iter().all(|one| is_outside_its_class(&one.path, &one.symbol));
    let (bodies, mut things): (Vec<Parts>, Vec<Parts>) = things.into_iter().partition(is_body);
    let mut unclaimed = Vec::new();
    for body in bodies {
        let declares_it = |parts: &&mut Parts| is_c(&parts[0].path) && ends_with(chain(&parts[0]), chain(&body[0]));
        let mut declarations: Vec<&mut Parts> = things.iter_mut().filter(declares_it).collect();
        // Two source files may each have a class of their own with that name.
        if declarations.iter().any(|parts| parts[0].path == body[0].path) {
            declarations.retain(|parts| parts[0].path == body[0].path);
        }
        match &mut declarations[..] {
            [declaration] => declaration.extend(body),
            _ => unclaimed.push(body),
        }
    }
    things.extend(unclaimed);
    things
}

/// Only one of the two files may open the namespace, so the chains can differ.
fn is_declared_and_defined(things: &[Parts]) -> bool {
    let [first, second] = things else { return false };
    let (first, second) = (&first[0], &second[0]);
    only_declares(&first.path) != only_declares(&second.path)
        && (ends_with(chain(first), chain(second)) || ends_with(chain(second), chain(first)))
        && first.symbol.owner == second.symbol.owner
}

fn chain(definition: &Definition) -> &str {
    definition.symbol.chain(&definition.path)
}
