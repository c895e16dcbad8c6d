//! What is worth naming in a stretch of a file that is not shown: definitions, keys or headings.

use std::collections::HashSet;
use std::time::Duration;

use crate::syntax::{self, Kind, Language, Symbol, TimeLimit};
use crate::text::{self, regex};

const PARSE_LIMIT: Duration = Duration::from_millis(400);
const LONGEST_LANDMARK: usize = 100;
/// Much of such a file lies outside its definitions, so they do not tell the reader what a gap holds.
const OUTLINED_POORLY: [&str; 5] = ["markdown", "shell", "sql", "svelte", "vue"];

pub struct Landmark {
    pub line: usize,
    pub text: String,
    /// The shortest form that still identifies it.
    pub label: String,
    pub is_minor: bool,
}

impl Landmark {
    fn plain(line: usize, text: &str) -> Self {
        let text = text::clip(text.trim(), LONGEST_LANDMARK).into_owned();
        Self {
            line,
            label: text.clone(),
            text,
            is_minor: false,
        }
    }

    fn of_definition(symbol: Symbol) -> Self {
        let signature = text::clip(&symbol.signature, LONGEST_LANDMARK);
        let text = if signature.contains(&symbol.name) {
            signature.into_owned()
        } else {
            symbol.name.clone()
        };
        Self {
            line: symbol.name_line,
            text,
            is_minor: symbol.kind.is_value() || !symbol.owner.is_empty(),
            label: symbol.name,
        }
    }
}

pub enum Landmarks {
    Found {
        /// What they are called, in the plural.
        noun: &'static str,
        landmarks: Vec<Landmark>,
    },
    NotForThisKind,
}

fn extension(name: &str) -> String {
    name.rsplit_once('.')
        .map_or_else(String::new, |(_, extension)| extension.to_lowercase())
}

/// A log or a table: lines that are alike, and that nobody edits.
pub fn is_record(name: &str) -> bool {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    matches!(
        extension(name).as_str(),
        "log" | "out" | "err" | "output" | "csv" | "tsv" | "jsonl" | "ndjson" | "lock"
    )
}

/// `None` if the file took too long to parse.
pub fn of(name: &str, text: &str) -> Option<Landmarks> {
    let found = |noun, landmarks| Some(Landmarks::Found { noun, landmarks });
    if let Some(language) = Language::of(name).filter(|language| !OUTLINED_POORLY.contains(&language.name)) {
        return found("definitions", definitions(language, text)?);
    }
    match extension(name).as_str() {
        "json" | "jsonc" | "json5" => found("keys", json_keys(text)),
        "yml" | "yaml" | "toml" | "ini" => found("keys", settings_keys(text)),
        "md" | "markdown" | "mdx" | "rst" | "adoc" => found("headings", headings(text)),
        _ => Some(Landmarks::NotForThisKind),
    }
}

fn definitions(language: &Language, text: &str) -> Option<Vec<Landmark>> {
    let outline = syntax::outline(language, text, TimeLimit::of(PARSE_LIMIT))?;
    // Fields, enum members and keys are found through what holds them.
    let is_member = |symbol: &Symbol| {
        let holder = symbol.parent.map(|parent| outline.symbols[parent.0 as usize].kind);
        let is_in_list = holder.is_some_and(|holder| holder == Kind::Enum || holder.is_value());
        symbol.kind == Kind::Field || (symbol.kind == Kind::Const && is_in_list)
    };
    let outer = outline
        .symbols
        .iter()
        .filter(|symbol| !symbol.is_local && !is_member(symbol));
    Some(outer.cloned().map(Landmark::of_definition).collect())
}

/// Each key where it first appears.
fn json_keys(text: &str) -> Vec<Landmark> {
    // Values are matched too, so that a quote inside one starts no key.
    let string = regex!(r#"("(?:[^"\\]|\\.)*")(\s*:)?"#);
    let mut seen = HashSet::new();
    let mut landmarks = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let mut new_keys = Vec::new();
        for found in string.captures_iter(line) {
            if let (Some(key), Some(_colon)) = (found.get(1), found.get(2))
                && seen.insert(key.as_str())
            {
                new_keys.push(key.as_str());
            }
        }
        if !new_keys.is_empty() {
            let indent = line.len() - line.trim_start().len();
            let keys = new_keys.join(" ");
            landmarks.push(Landmark {
                line: number,
                label: keys.clone(),
                text: keys,
                is_minor: indent > 2,
            });
        }
    }
    landmarks
}

/// Sections, and the keys of the top two levels.
fn settings_keys(text: &str) -> Vec<Landmark> {
    let key = regex!(r#"^(\[.+\]|( {2})?[\w"'/.-]+:)"#);
    let mut landmarks = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        if let Some(found) = key.find(line) {
            landmarks.push(Landmark::plain(number, found.as_str()));
        }
    }
    landmarks
}

/// Headings marked with `#` or `=`, and underlined ones.
fn headings(text: &str) -> Vec<Landmark> {
    let marked = regex!(r"^(#{1,6}|={1,6}) +\S");
    let underline = regex!(r"^(={3,}|-{3,}|~{3,}|\^{3,}|`{4,})\s*$");
    let lines: Vec<&str> = text.lines().collect();
    let mut landmarks = Vec::new();
    let mut in_fence = false;
    for (at, line) in lines.iter().enumerate() {
        if is_fence(line) {
            in_fence = !in_fence;
        }
        let is_underlined = !line.trim().is_empty() && lines.get(at + 1).is_some_and(|next| underline.is_match(next));
        if !in_fence && (marked.is_match(line) || is_underlined) {
            landmarks.push(Landmark::plain(at + 1, line));
        }
    }
    landmarks
}

/// A longer row of nothing but backticks underlines a heading.
fn is_fence(line: &str) -> bool {
    let Some(rest) = line.trim().strip_prefix("```") else {
        return false;
    };
    rest.is_empty() || rest.contains(|c| c != '`')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(name: &str, text: &str) -> Vec<String> {
        let Some(Landmarks::Found { landmarks, .. }) = of(name, text) else {
            panic!("{name} has no landmarks");
        };
        landmarks
            .iter()
            .map(|landmark| format!("{} {}", landmark.line, landmark.text))
            .collect()
    }

    #[test]
    fn a_comment_in_a_code_block_is_no_heading() {
        assert_eq!(
            listed("a.md", "# One\n```sh\n# not\n```\nTwo\n````\n"),
            ["1 # One", "5 Two"]
        );
    }

    #[test]
    fn fields_are_no_landmarks() {
        let source = "class A {\n  size = 1;\n  run() {}\n}\nenum E { X, Y }\n";
        assert_eq!(listed("a.ts", source), ["1 class A", "3 run()", "5 enum E"]);
    }

    #[test]
    fn a_key_is_named_only_where_it_first_appears() {
        assert_eq!(
            listed("a.json", "[{\"a\": \"b\"},\n{\"a\": 1},\n{\"c\": 2}]"),
            ["1 \"a\"", "3 \"c\""]
        );
        assert_eq!(
            listed("a.yml", "jobs:\n  test:\n    steps: 1\n"),
            ["1 jobs:", "2 test:"]
        );
    }
}
