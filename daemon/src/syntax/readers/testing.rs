//! What a reader makes of some source, in a few words.

use std::time::Duration;

use crate::syntax::facts::{Term, TermId};
use crate::syntax::{Language, Outline, TimeLimit, outline};

pub fn read(path: &str, source: &str) -> Outline {
    let limit = TimeLimit::of(Duration::from_secs(60));
    outline(Language::of(path).unwrap(), source, limit).unwrap()
}

/// As in `class A 1-3, method A.run(x) 2-2`.
pub fn symbols(path: &str, source: &str) -> String {
    let mut listed = Vec::new();
    for symbol in read(path, source).symbols {
        let mut name = symbol.name;
        if !symbol.owner.is_empty() {
            name = format!("{}.{name}", symbol.owner);
        }
        if !symbol.parameters.is_empty() {
            name = format!("{name}({})", symbol.parameters.join(" "));
        }
        listed.push(format!(
            "{} {name} {}-{}",
            symbol.kind.name(),
            symbol.lead_line,
            symbol.end
        ));
    }
    listed.join(", ")
}

/// As in `2 run/1, 3 a(A).size`: the line, the term, and how many arguments it is called with.
pub fn uses(path: &str, source: &str) -> String {
    let outline = read(path, source);
    let mut listed = Vec::new();
    for used in &outline.facts.uses {
        let arguments = used.arguments.map_or(String::new(), |count| format!("/{count}"));
        listed.push(format!("{} {}{arguments}", used.line, written(&outline, used.term)));
    }
    listed.join(", ")
}

/// The aliases and then the links, as in `B = root.a.B, A Base B`.
pub fn links(path: &str, source: &str) -> String {
    let outline = read(path, source);
    let mut listed = Vec::new();
    for alias in &outline.facts.aliases {
        let name = alias.name.map_or("*", |name| outline.facts.names.get(name));
        listed.push(format!("{name} = {}", written(&outline, alias.target)));
    }
    for link in &outline.facts.links {
        let name = &outline.symbols[link.symbol.0 as usize].name;
        listed.push(format!("{name} {:?} {}", link.relation, written(&outline, link.target)));
    }
    listed.join(", ")
}

fn written(outline: &Outline, term: TermId) -> String {
    let names = &outline.facts.names;
    match outline.facts.term(term) {
        Term::Unknown => "?".to_owned(),
        Term::Name(name, _) => names.get(name).to_owned(),
        Term::Symbol(symbol) => format!("#{}", outline.symbols[symbol.0 as usize].name),
        Term::Module(name) => format!("<{}>", names.get(name)),
        Term::Member(of, name) => format!("{}.{}", written(outline, of), names.get(name)),
        Term::Either(only, TermId::NOTHING) => written(outline, only),
        Term::Call(callee) => format!("{}()", written(outline, callee)),
        Term::Instance(of) => format!("a({})", written(outline, of)),
        Term::Holder(of) => format!("[{}]", written(outline, of)),
        Term::Content(of) => format!("{}[]", written(outline, of)),
        Term::Super(of) => format!("super({})", written(outline, of)),
        plain => format!("{plain:?}").to_lowercase(),
    }
}
