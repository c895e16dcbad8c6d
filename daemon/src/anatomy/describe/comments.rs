//! Finding a sentence that describes code in its comments, in any language.

use std::borrow::Cow;

use crate::text::regex;

const OPENING_LINES: usize = 80;
/// What opens and what closes a comment of several lines.
const BLOCKS: [(&str, &str); 4] = [("/*", "*/"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("<!--", "-->")];

/// Its lines, without their markers.
type Comment<'a> = Vec<&'a str>;

/// The lines in which a description is looked for, trimmed.
pub fn opening_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    lines.take(OPENING_LINES).map(str::trim).collect()
}

/// From the first comment before the code that describes anything.
pub fn of_file(lines: &[&str]) -> Option<String> {
    before_code(lines).iter().find_map(|comment| summary(comment))
}

/// From the comment that these lines open with, and from no later one.
pub fn of_first(lines: &[&str]) -> Option<String> {
    summary(before_code(lines).first()?)
}

pub fn is_line_comment(line: &str) -> bool {
    line == "#" || ["//", "# ", "##", "-- "].iter().any(|marker| line.starts_with(marker))
}

/// The comments and docstrings that come before the first line of code. Some may be empty.
fn before_code<'a>(lines: &[&'a str]) -> Vec<Comment<'a>> {
    let mut comments = Vec::new();
    let mut current = Comment::new();
    let mut lines = lines.iter().copied();
    while let Some(line) = lines.next() {
        if let Some((opener, closer)) = BLOCKS.iter().find(|(opener, _)| line.starts_with(opener)) {
            let inside = std::iter::once(&line[opener.len()..]).chain(&mut lines);
            read_block(inside, closer, &mut current);
            comments.push(std::mem::take(&mut current));
        } else if line.is_empty() || is_preamble(line) {
            comments.push(std::mem::take(&mut current));
        } else if is_line_comment(line) {
            current.push(without_marker(line));
        } else {
            break;
        }
    }
    comments.push(current);
    comments
}

fn read_block<'a>(lines: impl Iterator<Item = &'a str>, closer: &str, comment: &mut Comment<'a>) {
    for line in lines {
        if let Some((last, _)) = line.split_once(closer) {
            comment.push(without_marker(last));
            return;
        }
        comment.push(without_marker(line));
    }
}

fn without_marker(line: &str) -> &str {
    line.trim_start_matches(['/', '*', '#', '!', '-', ' '])
}

/// Code that has to come before a file's comment.
fn is_preamble(line: &str) -> bool {
    regex!(r#"^(#!|<\?(php|xml)|['"]use \w+['"]|declare\(|#(pragma|ifndef|define)\b)"#).is_match(line)
}

/// A comment's first sentence, unless the comment is a licence or speaks to a tool.
fn summary(comment: &[&str]) -> Option<String> {
    if comment.iter().any(|line| is_legal(line)) {
        return None;
    }
    let lines = comment.iter().map(|line| without_doc_tags(line));
    let paragraph: Vec<Cow<str>> = lines
        .skip_while(|line| !is_text(line))
        .take_while(|line| is_text(line))
        .collect();
    let paragraph = paragraph.join(" ");
    let sentence = paragraph.split_inclusive(". ").next()?.trim();
    let is_one_word = !sentence.contains(' ');
    if is_one_word {
        return None;
    }
    Some(sentence.to_owned())
}

fn is_legal(line: &str) -> bool {
    let legal = regex!(
        r"(?i-u)copyright|\(c\) *\d|licen[sc]e|all rights reserved|spdx-|is part of the|permission is hereby|warrant(y|ies)"
    );
    legal.is_match(line)
}

fn without_doc_tags(line: &str) -> Cow<'_, str> {
    regex!(r"^(@(fileoverview|file|brief|description)\b|</?(summary|p)>)|</summary>$").replace_all(line, "")
}

fn is_text(line: &str) -> bool {
    let directive = regex!(
        r"(?x-u) ^( frozen_string_literal | (en)?coding[:=] | typed: | rubocop: | eslint | jshint | global\x20
                  | prettier | tslint | biome- | pylint: | flake8: | mypy: | ruff: | noqa | type: | go: | \+build
                  | nolint | vim?: | <reference | shellcheck | istanbul | TODO | FIXME | @ | :\w+: | \.\.\x20 )"
    );
    line.contains(char::is_alphabetic) && !directive.is_match(line)
}
