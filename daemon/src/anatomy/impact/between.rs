//! What has changed in a file between its definitions: imports, exports and top-level code.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::touched::is_a_block;
use super::version::Version;
use crate::anatomy::references::{Binding, File};
use crate::syntax::facts::{Reach, Term, TermId};
use crate::text::regex;

/// With the names that it binds, these are all the words of an import or an export.
#[rustfmt::skip]
const BINDING_WORDS: &[&str] = &[
    "import", "from", "as", "export", "exports", "module", "default", "type", "require", "const", "let", "var", "use",
    "pub", "crate", "self", "super", "mod", "using", "static", "show", "if", "typing", "TYPE_CHECKING",
];

pub struct Between {
    /// The imported or exported names that now stand for something else, or for nothing.
    pub rebound: Vec<Binding>,
    /// Code that runs with the file differs, or a wildcard no longer brings in the same names.
    pub has_other_code: bool,
    /// Such lines as an `#include` differ. Where definitions have changed too, they are taken to serve those.
    pub has_other_declarations: bool,
}

/// An import or an export, in a form that is the same in every version.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SpelledAlias<'a> {
    /// `None` for a wildcard.
    name: Option<&'a str>,
    target: String,
    is_exported: bool,
}

impl Between {
    pub fn of(earlier: &Version, now: &Version) -> Self {
        let (before, after) = (aliases_of(&earlier.file), aliases_of(&now.file));
        let was_defined = |name| !earlier.file.children_named(None, name).is_empty();
        let was_bound = |name| before.iter().any(|alias| alias.name == Some(name));
        let lost = before.difference(&after);
        let replacing = after
            .difference(&before)
            .filter(|alias| alias.name.is_some_and(|name| was_defined(name) || was_bound(name)));
        let mut rebound = Vec::new();
        let mut has_lost_a_wildcard = false;
        for alias in lost.chain(replacing) {
            match alias.name {
                Some(name) => rebound.push(Binding {
                    file: now.file.id,
                    name: name.to_owned(),
                    is_exported: alias.is_exported,
                }),
                None => has_lost_a_wildcard = true,
            }
        }
        let (code_before, declarations_before) = other_lines(earlier, &before);
        let (code_after, declarations_after) = other_lines(now, &after);
        let has_lost_unknown_names = has_lost_a_wildcard && runs_top_level_code(&now.file);
        Self {
            rebound,
            has_other_code: code_before != code_after || has_lost_unknown_names,
            has_other_declarations: declarations_before != declarations_after || has_lost_a_wildcard,
        }
    }
}

/// False where all that stands between definitions is declarations.
pub fn runs_top_level_code(file: &File) -> bool {
    !matches!(file.language.family, "jvm" | "csharp" | "go" | "rust" | "c" | "dart")
}

fn aliases_of(file: &File) -> BTreeSet<SpelledAlias<'_>> {
    let spelled = file.facts.aliases.iter().map(|alias| SpelledAlias {
        name: alias.name.map(|name| file.facts.names.get(name)),
        target: spelling(file, alias.target),
        is_exported: alias.reach != Reach::Inside,
    });
    spelled.collect()
}

fn spelling(file: &File, term: TermId) -> String {
    let mut parts = Vec::new();
    for part in file.with_its_receivers(term) {
        parts.push(match file.facts.term(part) {
            Term::Member(_, name) | Term::Module(name) => file.facts.names.get(name),
            _ => file.handle(part),
        });
    }
    parts.join(" of ")
}

/// The code and the declarations that belong to no definition and bind no name.
fn other_lines<'a>(version: &'a Version, aliases: &BTreeSet<SpelledAlias>) -> (Vec<&'a str>, BTreeSet<&'a str>) {
    let declaration =
        regex!(r"^(import\b|from \S+ import\b|require(_relative|_once)?[ (]['\x22]|(source|\.) |['\x22]use strict)");
    let call = regex!(r"(\w+)\(");
    let mut known: HashSet<&str> = BINDING_WORDS.iter().copied().collect();
    known.extend(aliases.iter().flat_map(|alias| words(&alias.target).chain(alias.name)));
    let (mut code, mut declarations) = (Vec::new(), BTreeSet::new());
    for line in lines_between_definitions(version) {
        let has_a_call = call.captures_iter(line).any(|called| !known_as_a_keyword(&called[1]));
        if !has_a_call && words(line).all(|word| known.contains(word)) {
            continue;
        }
        if runs_top_level_code(&version.file) && !declaration.is_match(line) {
            code.push(line);
        } else {
            declarations.insert(line);
        }
    }
    (code, declarations)
}

fn known_as_a_keyword(word: &str) -> bool {
    BINDING_WORDS.contains(&word)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// Without comments and docstrings.
fn lines_between_definitions(version: &Version) -> Vec<&str> {
    let mut taken: HashSet<i64> = HashSet::default();
    for symbol in version.file.symbols.iter().filter(|symbol| !symbol.is_local) {
        if is_a_block(symbol.kind) {
            taken.insert(symbol.end);
        } else {
            taken.extend(symbol.lead_line..=symbol.end);
        }
    }
    let comment = match version.file.language.family {
        "python" | "ruby" | "shell" => regex!(r"(^|\s)#.*"),
        "sql" => regex!(r"(^|\s)--.*"),
        _ => regex!(r"(^|\s)//.*|^\*.*"),
    };
    let mut lines = Vec::new();
    let mut awaited_closer = None;
    for (line, number) in version.lines().into_iter().map(str::trim_start).zip(1..) {
        if taken.contains(&number) {
            awaited_closer = None;
        } else if let Some(closer) = awaited_closer {
            awaited_closer = (!line.contains(closer)).then_some(closer);
        } else if let Some((rest, closer)) = opened_comment(line) {
            awaited_closer = (!rest.contains(closer)).then_some(closer);
        } else {
            lines.push(
                comment
                    .find(line)
                    .map_or(line, |found| line[..found.start()].trim_end()),
            );
        }
    }
    lines
}

/// The rest of a line that opens a block comment or a docstring, and what will close that.
fn opened_comment(line: &str) -> Option<(&str, &'static str)> {
    let blocks = [("/*", "*/"), ("\"\"\"", "\"\"\""), ("'''", "'''")];
    blocks
        .into_iter()
        .find_map(|(opener, closer)| Some((line.strip_prefix(opener)?, closer)))
}
