//! What is worth naming in a stretch of a file that is not shown: definitions, keys or headings.

use std::collections::HashSet;
use std::time::Duration;

use crate::syntax::{self, Language, TimeLimit};
use crate::text::{self, regex};

const PARSE_LIMIT: Duration = Duration::from_millis(400);
const LONGEST_LANDMARK: usize = 100;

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
}

/// The file took too long to parse.
pub struct Unparsed;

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

/// What the landmarks are called, and the landmarks; `None` for a kind of file that has none.
pub fn of(name: &str, text: &str) -> Result<Option<(&'static str, Vec<Landmark>)>, Unparsed> {
    if let Some(language) = Language::of(name) {
        return Ok(Some(("definitions", definitions(language, text)?)));
    }
    Ok(match extension(name).as_str() {
        "json" | "jsonc" | "json5" => Some(("keys", json_keys(text))),
        "yml" | "yaml" | "toml" | "ini" => Some(("keys", matching(text, regex!(r#"^(\[.+\]|( {2})?[\w"'/.-]+:)"#)))),
        "md" | "markdown" | "mdx" | "rst" | "adoc" => Some(("headings", headings(text))),
        _ => None,
    })
}

fn definitions(language: &Language, text: &str) -> Result<Vec<Landmark>, Unparsed> {
    // Compiling the query is no part of the file's own time.
    language.query();
    let outline = syntax::outline(language, text, TimeLimit::of(PARSE_LIMIT)).ok_or(Unparsed)?;
    let outer = outline.symbols.into_iter().filter(|symbol| !symbol.is_local);
    let landmarks = outer.map(|symbol| {
        let signature = text::clip(&symbol.signature, LONGEST_LANDMARK);
        let text = if signature.contains(&symbol.name) {
            signature.into_owned()
        } else {
            symbol.name.clone()
        };
        Landmark {
            line: symbol.name_line,
            text,
            is_minor: symbol.kind.is_value() || !symbol.owner.is_empty(),
            label: symbol.name,
        }
    });
    Ok(landmarks.collect())
}

/// Each key where it first appears.
fn json_keys(text: &str) -> Vec<Landmark> {
    let mut seen = HashSet::new();
    let keys = text.lines().zip(1..).filter_map(|(line, number)| {
        let strings = regex!(r#"("(?:[^"\\]|\\.)*")(\s*:)?"#).captures_iter(line);
        let keys = strings
            .filter(|string| string.get(2).is_some())
            .filter_map(|string| Some(string.get(1)?.as_str()));
        let new = keys.filter(|key| seen.insert(*key)).collect::<Vec<_>>().join(" ");
        let is_minor = line.len() - line.trim_start().len() > 2;
        (!new.is_empty()).then(|| Landmark {
            line: number,
            label: new.clone(),
            text: new,
            is_minor,
        })
    });
    keys.collect()
}

fn matching(text: &str, pattern: &regex::Regex) -> Vec<Landmark> {
    text.lines()
        .zip(1..)
        .filter_map(|(line, number)| Some(Landmark::plain(number, pattern.find(line)?.as_str())))
        .collect()
}

/// Headings marked with `#` or `=`, and underlined ones.
fn headings(text: &str) -> Vec<Landmark> {
    let lines: Vec<&str> = text.lines().collect();
    let mut in_fence = false;
    let found = lines.iter().enumerate().filter(|&(at, line)| {
        in_fence ^= line.trim_start().starts_with("```") && !line.trim().chars().skip(3).all(|c| c == '`')
            || line.trim() == "```";
        let is_underlined = lines
            .get(at + 1)
            .is_some_and(|next| regex!(r"^(={3,}|-{3,}|~{3,}|\^{3,}|`{4,})\s*$").is_match(next));
        !in_fence && (regex!("^(#{1,6}|={1,6}) +\\S").is_match(line) || is_underlined && !line.trim().is_empty())
    });
    found.map(|(at, line)| Landmark::plain(at + 1, line)).collect()
}
