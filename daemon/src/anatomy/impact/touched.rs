//! The symbols that differ between two versions of one file.

use foldhash::HashSet;
use serde::Serialize;

use crate::anatomy::index::Symbol;
use crate::syntax::Kind;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Removed,
    Changed,
    Added,
}

#[derive(Default)]
pub struct Version {
    pub text: String,
    pub symbols: Vec<Symbol>,
}

/// What makes a symbol the same in another version: the names down to it, and its own lines.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    names: &'a str,
    lines: Vec<&'a str>,
}

impl Version {
    /// By position. A function's inner definitions count as its lines, and a class's members do not.
    fn identities(&self) -> Vec<(usize, Identity<'_>)> {
        let lines: Vec<&str> = text::without_bom(&self.text).lines().map(str::trim_end).collect();
        let mut members: Vec<Vec<&Symbol>> = vec![Vec::new(); self.symbols.len()];
        let mut identities = Vec::new();
        for symbol in self.symbols.iter().filter(|symbol| !symbol.is_local) {
            if let Some(siblings) = symbol.parent.and_then(|parent| members.get_mut(parent.0 as usize)) {
                siblings.push(symbol);
            }
        }
        for (position, symbol) in self.symbols.iter().enumerate() {
            if symbol.is_local || matches!(symbol.kind, Kind::Heading | Kind::Impl | Kind::Module) {
                continue;
            }
            let in_members: HashSet<i64> = members[position].iter().flat_map(|it| it.lead_line..=it.end).collect();
            let is_own = |line: &i64| *line == symbol.line || !in_members.contains(line);
            let own = (symbol.lead_line..=symbol.end).filter(is_own);
            let identity = Identity {
                names: names_of(symbol),
                lines: own
                    .filter_map(|line| lines.get(line as usize - 1).copied())
                    .filter(|line| !line.is_empty())
                    .collect(),
            };
            identities.push((position, identity));
        }
        identities
    }
}

/// Its id without the path, and without the number that an overload above it would shift.
fn names_of(symbol: &Symbol) -> &str {
    let names = symbol.id.split_once('#').map_or(symbol.id.as_str(), |(_, names)| names);
    match names.rsplit_once('~') {
        Some((names, number)) if number.parse::<u32>().is_ok() => names,
        _ => names,
    }
}

/// Positions in `earlier` for what was removed, and in `now` for the rest. What comes or goes with its holder is left out.
pub fn touched(earlier: &Version, now: &Version) -> Vec<(Change, usize)> {
    let (before, after) = (earlier.identities(), now.identities());
    let names_before: HashSet<&str> = before.iter().map(|(_, identity)| identity.names).collect();
    let names_after: HashSet<&str> = after.iter().map(|(_, identity)| identity.names).collect();
    let unchanged: HashSet<&Identity> = before.iter().map(|(_, identity)| identity).collect();
    let holder_is_only_in = |names: &str, these: &HashSet<&str>, those: &HashSet<&str>| {
        names
            .rsplit_once('.')
            .is_some_and(|(holder, _)| these.contains(holder) && !those.contains(holder))
    };

    let mut touched = Vec::new();
    for (position, identity) in &before {
        if !names_after.contains(identity.names) && !holder_is_only_in(identity.names, &names_before, &names_after) {
            touched.push((Change::Removed, *position));
        }
    }
    for (position, identity) in after.iter().filter(|(_, identity)| !unchanged.contains(identity)) {
        if names_before.contains(identity.names) {
            touched.push((Change::Changed, *position));
        } else if !holder_is_only_in(identity.names, &names_after, &names_before) {
            touched.push((Change::Added, *position));
        }
    }
    touched
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::syntax::{self, Language, TimeLimit};

    fn version(source: &str) -> Version {
        let limit = TimeLimit::of(Duration::from_secs(60));
        let outline = syntax::outline(Language::of("x.py").unwrap(), source, limit).unwrap();
        Version {
            text: source.to_owned(),
            symbols: Symbol::decode_all("x.py", &Symbol::encode(&outline.symbols)),
        }
    }

    fn listed(earlier: &str, now: &str) -> Vec<String> {
        let (earlier, now) = (version(earlier), version(now));
        let describe = |(change, position): (Change, usize)| {
            let version = if change == Change::Removed { &earlier } else { &now };
            format!("{change:?} {}", version.symbols[position].qualified_name())
        };
        touched(&earlier, &now).into_iter().map(describe).collect()
    }

    #[test]
    fn a_change_belongs_to_the_innermost_definition_that_others_can_use() {
        let earlier =
            "class A:\n  def run(self):\n    def inner(): 1\n  def stop(self): 1\nclass Old:\n  def go(self): 1\n";
        let now =
            "class New:\n  def go(self): 1\n\nclass A:\n  def run(self):\n    def inner(): 2\n\n  def stop(self): 1\n";
        assert_eq!(listed(earlier, now), ["Removed Old", "Added New", "Changed A.run"]);
    }

    #[test]
    fn other_line_endings_and_a_byte_order_mark_change_nothing() {
        assert!(listed("def a():\n  1\n", "\u{feff}def a():\r\n  1\r\n").is_empty());
    }
}
