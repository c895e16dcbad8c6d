//! What a reader makes of some source, in a few words.

use std::time::Duration;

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
