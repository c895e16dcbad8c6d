//! One line on what a file is for: from its doc comment, its heading or its main definitions.

use super::role::is_prose;
use super::terms::{file_stem, joined};
use crate::syntax::{Kind, Symbol};
use crate::text::{self, regex};

const LONGEST: usize = 100;
const OPENING_LINES: usize = 80;

pub fn describe(path: &str, text: &str, symbols: &[Symbol]) -> String {
    let text = text::without_bom(text);
    let opening: Vec<&str> = text.lines().take(OPENING_LINES).map(str::trim).collect();
    let described = if is_prose(path) {
        heading(&opening)
    } else if path.ends_with(".json") {
        json(text)
    } else {
        let of_file = || comments(&opening).into_iter().find_map(|comment| summary(&comment));
        of_file()
            .or_else(|| main_comment(path, text, symbols))
            .or_else(|| definitions(symbols))
    };
    text::clip(&text::one_line(&described.unwrap_or_else(|| by_name(path))), LONGEST).into_owned()
}

pub fn by_name(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or_else(
        || "Text file".to_owned(),
        |(_, extension)| format!("{} file", extension.to_uppercase()),
    )
}

fn heading(lines: &[&str]) -> Option<String> {
    let body = lines
        .strip_prefix(&["---"])
        .and_then(|rest| Some(&rest[rest.iter().position(|line| *line == "---")? + 1..]))
        .unwrap_or(lines);
    let marked = body
        .iter()
        .find(|line| line.starts_with("# ") || line.starts_with("= "))
        .filter(|_| !body.iter().any(|line| line.starts_with("===")));
    let plain = || {
        body.iter().find(|line| {
            line.trim_start_matches(['#', '=', '*', ' '])
                .starts_with(char::is_alphanumeric)
        })
    };
    let title = marked.or_else(plain)?.trim_matches(['#', '=', '*', ' ']);
    Some(title.split(" [![").next().unwrap_or(title).to_owned())
}

/// Never a value other than the description: a data file may hold secrets.
fn json(text: &str) -> Option<String> {
    let fields: indexmap::IndexMap<String, &serde_json::value::RawValue> = serde_json::from_str(text).ok()?;
    let stated = fields
        .get("description")
        .and_then(|value| serde_json::from_str::<String>(value.get()).ok());
    let keys = || {
        format!(
            "JSON with {}",
            fields.keys().take(6).map(String::as_str).collect::<Vec<_>>().join(", ")
        )
    };
    stated
        .filter(|stated| !stated.is_empty())
        .or_else(|| (!fields.is_empty()).then(keys))
}

/// The comments and docstrings that come before the first line of code, without their markers.
fn comments<'a>(lines: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut found = vec![Vec::new()];
    let mut closer: Option<&str> = None;
    for &line in lines {
        let mut body = line;
        if closer.is_none() {
            let delimiters = [("/*", "*/"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("<!--", "-->")];
            if let Some((rest, end)) = delimiters
                .iter()
                .find_map(|(start, end)| Some((line.strip_prefix(start)?, *end)))
            {
                (body, closer) = (rest, Some(end));
            } else if line.is_empty()
                || regex!(r#"^(#!|<\?(php|xml)|['"]use \w+['"]|declare\(|#(pragma|ifndef|define)\b)"#).is_match(line)
            {
                found.push(Vec::new());
                continue;
            } else if !is_line_comment(line) {
                break;
            }
        }
        let ending = closer.and_then(|closer| body.split_once(closer));
        found.last_mut().into_iter().for_each(|comment| {
            comment.push(
                ending
                    .map_or(body, |(before, _)| before)
                    .trim_start_matches(['/', '*', '#', '!', '-', ' ']),
            )
        });
        if ending.is_some() {
            closer = None;
            found.push(Vec::new());
        }
    }
    found
}

fn is_line_comment(line: &str) -> bool {
    line == "#" || ["//", "# ", "##", "-- "].iter().any(|marker| line.starts_with(marker))
}

/// A comment's first sentence, unless the comment is a licence or speaks to a tool.
fn summary(comment: &[&str]) -> Option<String> {
    let legal = regex!(
        r"(?i-u)copyright|\(c\) *\d|licen[sc]e|all rights reserved|spdx-|is part of the|permission is hereby|warrant(y|ies)"
    );
    let directive = regex!(
        r"(?x-u) ^( frozen_string_literal | (en)?coding[:=] | typed: | rubocop: | eslint | jshint | global\x20 | prettier | tslint | biome- | pylint: | flake8: | mypy:
                  | ruff: | noqa | type: | go: | \+build | nolint | vim?: | <reference | shellcheck | istanbul | TODO | FIXME | @ | :\w+: | \.\.\x20 )"
    );
    if comment.iter().any(|line| legal.is_match(line)) {
        return None;
    }
    let lines = comment.iter().map(|&line| {
        regex!(r"^(@(fileoverview|file|brief|description)\b|</?(summary|p)>)|</summary>$").replace_all(line, "")
    });
    let is_text = |line: &std::borrow::Cow<str>| line.contains(char::is_alphabetic) && !directive.is_match(line);
    let paragraph: Vec<_> = lines.skip_while(|line| !is_text(line)).take_while(is_text).collect();
    let paragraph = paragraph.join(" ");
    let sentence = paragraph.split_inclusive(". ").next()?.trim();
    sentence.contains(' ').then(|| sentence.to_owned())
}

/// Top-level definitions, the largest first.
fn main_definitions(symbols: &[Symbol]) -> Vec<&Symbol> {
    let is_module = |name: &str| {
        name != "tests"
            && symbols
                .iter()
                .any(|symbol| symbol.kind == Kind::Module && symbol.name == name)
    };
    let mut main: Vec<&Symbol> = symbols
        .iter()
        .filter(|symbol| !symbol.is_local && !matches!(symbol.kind, Kind::Module | Kind::Impl))
        .take(200)
        .collect();
    let is_minor = |symbol: &Symbol| symbol.kind.is_value() || symbol.kind == Kind::Method;
    main.retain(|symbol| symbol.owner.is_empty() || symbol.kind == Kind::Method || is_module(&symbol.owner));
    let has_major = main.iter().any(|symbol| !is_minor(symbol));
    main.retain(|symbol| !has_major || !is_minor(symbol));
    main.sort_by_key(|symbol| std::cmp::Reverse(symbol.bytes.len()));
    main
}

/// The comment on the definition that the file is named after, or on its only one.
fn main_comment(path: &str, text: &str, symbols: &[Symbol]) -> Option<String> {
    let wanted = joined(file_stem(path));
    let namesakes = symbols
        .iter()
        .filter(|symbol| !symbol.is_local && symbol.kind != Kind::Impl && joined(&symbol.name) == wanted);
    let only = <[&Symbol; 1]>::try_from(main_definitions(symbols))
        .into_iter()
        .flatten();
    namesakes.chain(only).take(8).find_map(|symbol| {
        let (before, body) =
            text.split_at_checked(text.get(..symbol.bytes.start)?.rfind('\n').map_or(0, |at| at + 1))?;
        let is_attribute = |line: &&str| line.starts_with(['@', '[']) || line.starts_with("#[");
        let is_comment = |line: &&str| is_line_comment(line) || line.starts_with('*') || line.starts_with("/*");
        let mut above: Vec<&str> = before
            .lines()
            .rev()
            .map(str::trim)
            .skip_while(is_attribute)
            .take_while(is_comment)
            .collect();
        above.reverse();
        let below: Vec<&str> = body.lines().skip(1).take(OPENING_LINES).map(str::trim).collect();
        let docstring = Some(&below).filter(|lines| lines.first().is_some_and(|line| line.starts_with("\"\"\"")));
        std::iter::once(&above)
            .chain(docstring)
            .find_map(|lines| summary(comments(lines).first()?))
    })
}

fn definitions(symbols: &[Symbol]) -> Option<String> {
    let names: indexmap::IndexSet<&str> = main_definitions(symbols)
        .iter()
        .map(|symbol| symbol.name.as_str())
        .collect();
    let more = if names.len() > 4 {
        format!(" and {} more", names.len() - 4)
    } else {
        String::new()
    };
    (!names.is_empty()).then(|| {
        format!(
            "Defines {}{more}",
            names.iter().take(4).copied().collect::<Vec<_>>().join(", ")
        )
    })
}
