//! The symbols that differ between the commit and now, found by pairing each earlier one with what it has become.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::version::{Version, Versions};
use crate::anatomy::index::Symbol;
use crate::anatomy::paths::name_of;
use crate::anatomy::references::Definition;
use crate::syntax::Kind;

/// What is likelier to break something comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Removed,
    Moved,
    Changed,
    Added,
}

pub enum Difference {
    Removed(Definition),
    Moved {
        from: Definition,
        to: Definition,
        is_edited: bool,
    },
    Changed(Definition),
    Added(Definition),
}

/// A symbol of one version.
struct Entry<'a> {
    definition: Definition,
    /// The position of its file among the changed ones. Both names of a renamed file have the same.
    file: usize,
    path: &'a str,
    chain: &'a str,
    /// A function's inner definitions count as its lines, and a class's members do not.
    lines: Vec<&'a str>,
    /// The position of the entry for the type that it is a member of.
    holder: Option<usize>,
    /// The position of its counterpart on the other side.
    partner: Option<usize>,
}

struct Pairing<'a> {
    before: Vec<Entry<'a>>,
    after: Vec<Entry<'a>>,
    /// Positions in `after`, by the symbol's bare name.
    named: HashMap<&'a str, Vec<usize>>,
}

/// What comes, goes or moves with its holder is left out. `inherited` gives the member of a name that a type has now.
pub fn differences(files: &[Versions], inherited: impl Fn(&Definition, &str) -> Option<Definition>) -> Vec<Difference> {
    let mut pairing = Pairing::of(files);
    let is_in_place = |old: &Entry, new: &Entry| old.file == new.file && old.chain == new.chain;
    pairing.pair(|_, old, new| is_in_place(old, new) && old.lines == new.lines);
    pairing.pair(|_, old, new| is_in_place(old, new) && old.symbol().parameters == new.symbol().parameters);
    pairing.pair(|_, old, new| is_in_place(old, new));
    // Where a definition has turned up in several files, the one that is named like its old file is the likeliest.
    let are_named_alike = |old: &Entry, new: &Entry| name_of(old.path) == name_of(new.path);
    pairing
        .pair(|pairing, old, new| pairing.may_have_moved(old, new) && are_named_alike(old, new) && old.resembles(new));
    pairing.pair(|pairing, old, new| pairing.may_have_moved(old, new) && old.lines == new.lines);
    pairing.pair(|pairing, old, new| pairing.may_have_moved(old, new) && old.resembles(new));
    pairing.pair(|pairing, old, new| {
        let Some(holder) = pairing.holder_now(old) else {
            return false;
        };
        new.holder == Some(holder)
            || inherited(&pairing.after[holder].definition, &old.symbol().name).as_ref() == Some(&new.definition)
    });
    pairing.differences()
}

impl<'a> Pairing<'a> {
    fn of(files: &'a [Versions]) -> Self {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let mut named: HashMap<&str, Vec<usize>> = HashMap::default();
        for (position, file) in files.iter().enumerate() {
            if let Some(earlier) = &file.earlier {
                add_entries(earlier, position, &mut before);
            }
            if let Some(now) = &file.now {
                let first = after.len();
                add_entries(now, position, &mut after);
                for (position, entry) in after.iter().enumerate().skip(first) {
                    let name = &now.file.symbols[entry.definition.id.0 as usize].name;
                    named.entry(name).or_default().push(position);
                }
            }
        }
        Self { before, after, named }
    }

    /// Pairs each unpaired earlier symbol with the first unpaired namesake that `is_it` accepts.
    fn pair(&mut self, is_it: impl Fn(&Self, &Entry, &Entry) -> bool) {
        for position in 0..self.before.len() {
            let old = &self.before[position];
            let is_free_and_it =
                |new: &usize| self.after[*new].partner.is_none() && is_it(self, old, &self.after[*new]);
            if old.partner.is_some() {
                continue;
            }
            let partner = self.namesakes(old).find(is_free_and_it);
            if let Some(partner) = partner {
                self.before[position].partner = Some(partner);
                self.after[partner].partner = Some(position);
            }
        }
    }

    fn namesakes(&self, entry: &Entry) -> impl Iterator<Item = usize> {
        self.named.get(entry.definition.name()).into_iter().flatten().copied()
    }

    fn holder_now(&self, old: &Entry) -> Option<usize> {
        self.before[old.holder?].partner
    }

    /// A member goes where its holder went, unless the language lets it stand apart from that.
    fn may_have_moved(&self, old: &Entry, new: &Entry) -> bool {
        let is_written_in_its_holder = old.definition.parent().is_some_and(|parent| !is_a_block(parent.kind()));
        old.chain == new.chain
            && old.definition.file.is_in(new.definition.file.language.family)
            && (!is_written_in_its_holder || self.holder_now(old) == new.holder)
    }

    /// What is left of a symbol that has lost one of its signatures, its declaration or its setter.
    fn other_part_of(&self, old: &Entry) -> Option<&Entry<'a>> {
        let mut namesakes = self.namesakes(old).map(|position| &self.after[position]);
        namesakes.find(|new| {
            old.file == new.file && old.chain == new.chain && !old.definition.is_an_overload_of(&new.definition)
        })
    }

    fn differences(&self) -> Vec<Difference> {
        let mut differences = Vec::new();
        for old in self.before.iter().filter(|old| old.partner.is_none()) {
            if let Some(rest) = self.other_part_of(old) {
                differences.push(Difference::Changed(rest.definition.clone()));
            } else if old.holder.is_none() || self.holder_now(old).is_some() {
                differences.push(Difference::Removed(old.definition.clone()));
            }
        }
        differences.extend(self.after.iter().filter_map(|new| self.difference_of(new)));
        differences
    }

    fn difference_of(&self, new: &Entry) -> Option<Difference> {
        let definition = new.definition.clone();
        let holder_before = new.holder.map(|holder| self.after[holder].partner);
        let Some(old) = new.partner.map(|partner| &self.before[partner]) else {
            let mut namesakes = self.namesakes(new).map(|position| &self.after[position]);
            let is_an_older_part = |other: &Entry| {
                let are_siblings = other.file == new.file && other.chain == new.chain;
                are_siblings && other.partner.is_some() && !definition.is_an_overload_of(&other.definition)
            };
            if namesakes.any(is_an_older_part) {
                return Some(Difference::Changed(definition));
            }
            return (holder_before != Some(None)).then_some(Difference::Added(definition));
        };
        let is_edited = old.lines != new.lines;
        let is_with_its_holder = old.holder.is_some() && holder_before == Some(old.holder);
        if is_with_its_holder || (old.path, old.chain) == (new.path, new.chain) {
            return is_edited.then_some(Difference::Changed(definition));
        }
        Some(Difference::Moved {
            from: old.definition.clone(),
            to: definition,
            is_edited,
        })
    }
}

impl Entry<'_> {
    fn symbol(&self) -> &Symbol {
        self.definition.symbol()
    }

    /// More than half of its lines are in the other too.
    fn resembles(&self, other: &Self) -> bool {
        let others: HashSet<&str> = other.lines.iter().map(|line| line.trim_start()).collect();
        let shared = self.lines.iter().filter(|line| others.contains(line.trim_start()));
        shared.count() * 2 > self.lines.len()
    }
}

/// It only groups definitions, and is none that anything depends on.
pub fn is_a_block(kind: Kind) -> bool {
    matches!(kind, Kind::Heading | Kind::Impl | Kind::Module)
}

fn add_entries<'a>(version: &'a Version, file: usize, entries: &mut Vec<Entry<'a>>) {
    let (lines, symbols, path) = (version.lines(), &version.file.symbols, version.file.path.as_str());
    let mut members: Vec<Vec<&Symbol>> = vec![Vec::new(); symbols.len()];
    for symbol in symbols.iter().filter(|symbol| !symbol.is_local) {
        if let Some(siblings) = symbol.parent.and_then(|parent| members.get_mut(parent.0 as usize)) {
            siblings.push(symbol);
        }
    }
    let mut by_chain: HashMap<&str, usize> = HashMap::default();
    for ((definition, symbol), members) in version.file.definitions().zip(symbols).zip(members) {
        if symbol.is_local || is_a_block(symbol.kind) {
            continue;
        }
        let in_members: HashSet<i64> = members.iter().flat_map(|it| it.lead_line..=it.end).collect();
        let own = (symbol.lead_line..=symbol.end).filter(|line| *line == symbol.line || !in_members.contains(line));
        let own = own.filter_map(|line| lines.get(line as usize - 1).copied());
        let chain = symbol.chain(path);
        by_chain.insert(chain, entries.len());
        entries.push(Entry {
            definition,
            file,
            path,
            chain,
            lines: own.filter(|line| !line.is_empty()).collect(),
            holder: chain
                .rsplit_once('.')
                .and_then(|(holder, _)| by_chain.get(holder).copied()),
            partner: None,
        });
    }
}
