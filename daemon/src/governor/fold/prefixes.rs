//! Path prefixes that repeat from line to line, written once as headings.
//!
//! A file's heading stands over its lines as `rg --heading` prints them. A folder's heading stands over the
//! rest of each line, indented by one space. A blank line ends either group, and no line changes its place.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashSet;

use crate::text::regex;

/// What grep prints between stretches of context.
const SEPARATOR: &str = "--";
/// A heading that saves less only makes the output harder to read.
const LEAST_SAVING: usize = 20;
/// After this many files a folder's heading is given again.
const MOST_BLOCKS_IN_FOLDER: usize = 200;
const LONGEST_PATH: usize = 400;

/// One line, or the neighbouring lines of one file.
struct Block<'a> {
    lines: Range<usize>,
    /// Its lines other than separators.
    members: usize,
    file: Option<&'a str>,
    /// With the final separator. Empty if the line starts with no folder.
    folder: &'a str,
}

#[derive(Clone, Copy)]
enum Heading<'a> {
    None,
    File(&'a str),
    Folder(&'a str),
}

/// The best grouping of the blocks up to some point, by its last group.
#[derive(Clone, Copy)]
struct Choice<'a> {
    saving: usize,
    first_block: usize,
    heading: Heading<'a>,
}

/// The names, without their folders, of the files in which a search's output has a match.
#[derive(Default)]
pub struct MatchedNames(HashSet<String>);

impl MatchedNames {
    pub fn among(lines: &[&str]) -> Self {
        Self(
            lines
                .iter()
                .filter_map(|line| matched_file(line))
                .map(|file| name_of(file).to_owned())
                .collect(),
        )
    }
}

fn name_of(file: &str) -> &str {
    file.rsplit(['/', '\\']).next().unwrap_or(file)
}

/// The lines with headings, or `None` where that saves nothing or could be misread.
pub fn under_headings(lines: &[&str], matched: &MatchedNames) -> Option<Vec<String>> {
    if lines.windows(2).any(|pair| looks_like_a_group(pair[0], pair[1])) {
        return None;
    }
    let blocks = blocks(lines, matched);
    let choices = choose(&blocks);
    if choices[blocks.len()].saving == 0 {
        return None;
    }
    let mut groups = Vec::new();
    let mut end = blocks.len();
    while end > 0 {
        let Choice {
            first_block, heading, ..
        } = choices[end];
        groups.push((heading, blocks[first_block].lines.start..blocks[end - 1].lines.end));
        end = first_block;
    }
    let mut out = Vec::new();
    for (heading, members) in groups.into_iter().rev() {
        write_group(&mut out, heading, &lines[members]);
    }
    Some(out)
}

/// Output that has headings of its own cannot take ours as well.
pub(super) fn looks_like_a_group(line: &str, next: &str) -> bool {
    let is_under_a_folder = next.starts_with(' ') && !line.is_empty() && folder_of(line) == line;
    let is_under_a_file = (next.starts_with(':') || number_length(next).is_some()) && is_path(line);
    is_under_a_folder || is_under_a_file
}

fn is_path(text: &str) -> bool {
    // Spaces are taken for prose, except in an absolute path. A revision or a drive may come first.
    let path = regex!(
        r"(?x-u) ^ (?: (?: [\w.~^/-]+ : )? [\w.@~\[(] [\w.@~+=,$%\[\]()/\\-]*
                     | (?: / | [A-Za-z]:[/\\] ) [\w.] [\w.@~+=,$%\[\]()/\\\x20-]* ) $"
    );
    text.len() <= LONGEST_PATH
        && path.is_match(&with_ascii_letters(text))
        && !text.contains("//")
        && !text.contains(" /")
}

/// Every other script's letters become `_`, so that a small ASCII pattern can judge the text.
fn with_ascii_letters(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    regex!(r"[\w--[:ascii:]]").replace_all(text, "_")
}

/// The length of `12:` or `12-` at the start.
fn number_length(text: &str) -> Option<usize> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0 && text[digits..].starts_with([':', '-'])).then_some(digits + 1)
}

fn start_of(line: &str) -> &str {
    &line[..line.floor_char_boundary(LONGEST_PATH)]
}

/// The file of `path:12:text`, `revision:path:12:text` or `path:text`.
fn matched_file(line: &str) -> Option<&str> {
    let colons = || start_of(line).match_indices(':').map(|(at, _)| at).take(2);
    let before_number =
        colons().find(|&at| number_length(&line[at + 1..]).is_some_and(|length| line[..=at + length].ends_with(':')));
    let looks_like_a_file = |name: &str| name.contains(['/', '\\']) || before_number.is_some() && name.contains('.');
    let end = before_number.or_else(|| colons().find(|&at| looks_like_a_file(&line[..at])))?;
    Some(&line[..end]).filter(|file| looks_like_a_file(file) && is_path(file) && !file.ends_with(['/', '\\']))
}

/// The file of `path-12-text`. Names hold hyphens too, so it has to be one that has a match.
fn context_file<'a>(line: &'a str, matched: &MatchedNames) -> Option<&'a str> {
    let mut hyphens = start_of(line).match_indices('-').map(|(at, _)| at);
    let is_file = |&at: &usize| {
        number_length(&line[at + 1..]).is_some() && matched.0.contains(name_of(&line[..at])) && is_path(&line[..at])
    };
    hyphens.find(is_file).map(|at| &line[..at])
}

fn folder_of(line: &str) -> &str {
    if line.starts_with(char::is_whitespace) {
        return "";
    }
    let ends = start_of(line)
        .match_indices(['/', '\\'])
        .map(|(at, _)| at + 1)
        .filter(|&end| end > 1);
    let longest = ends
        .take_while(|&end| is_path(&line[..end]) || end == 3 && line.as_bytes()[1] == b':')
        .last();
    longest
        .map(|end| &line[..end])
        .filter(|folder| is_path(folder))
        .unwrap_or_default()
}

/// What stands under a file's heading for this line, if the line can be rebuilt from it.
fn under_file<'a>(line: &'a str, file: &str) -> Option<&'a str> {
    let rest = line.strip_prefix(file)?;
    let (mark, numbered) = rest.split_at_checked(1)?;
    match number_length(numbered) {
        Some(length) if numbered[..length].ends_with(mark) => Some(numbered),
        _ => (mark == ":").then_some(rest),
    }
}

fn blocks<'a>(lines: &[&'a str], matched: &MatchedNames) -> Vec<Block<'a>> {
    let mut blocks: Vec<Block> = Vec::new();
    for (at, &line) in lines.iter().enumerate() {
        let file = context_file(line, matched)
            .or_else(|| matched_file(line))
            .filter(|file| under_file(line, file).is_some());
        match blocks.last_mut() {
            Some(last) if line == SEPARATOR && last.members > 0 => last.lines.end += 1,
            Some(last) if file.is_some() && file == last.file => {
                last.lines.end += 1;
                last.members += 1;
            }
            _ => {
                // Under a heading of its own name, a folder's line would be blank.
                let folder = folder_of(file.unwrap_or(line.trim_end().trim_end_matches(['/', '\\'])));
                blocks.push(Block {
                    lines: at..at + 1,
                    members: usize::from(line != SEPARATOR),
                    file,
                    folder,
                });
            }
        }
    }
    blocks
}

fn shared_folder<'a>(first: &'a str, second: &str) -> &'a str {
    let equal = first
        .bytes()
        .zip(second.bytes())
        .take_while(|(first, second)| first == second)
        .count();
    let end = first.as_bytes()[..equal]
        .iter()
        .rposition(|byte| matches!(byte, b'/' | b'\\'))
        .map_or(0, |at| at + 1);
    &first[..end]
}

/// For each number of blocks from none to all, the grouping that saves most.
fn choose<'a>(blocks: &[Block<'a>]) -> Vec<Choice<'a>> {
    let mut choices = vec![Choice {
        saving: 0,
        first_block: 0,
        heading: Heading::None,
    }];
    for (last, block) in blocks.iter().enumerate() {
        let mut best = Choice {
            saving: choices[last].saving,
            first_block: last,
            heading: Heading::None,
        };
        let mut consider = |first_block: usize, heading: Heading<'a>, saved: usize| {
            let saving = choices[first_block].saving + saved.saturating_sub(LEAST_SAVING);
            if saved > LEAST_SAVING && saving > best.saving {
                best = Choice {
                    saving,
                    first_block,
                    heading,
                };
            }
        };
        if let Some(file) = block.file {
            consider(last, Heading::File(file), (block.members - 1) * file.len());
        }
        let (mut folder, mut members) = (block.folder, 0);
        for first in (0..=last).rev().take(MOST_BLOCKS_IN_FOLDER) {
            folder = shared_folder(folder, blocks[first].folder);
            members += blocks[first].members;
            // A bare `/` or `C:\` is no heading.
            if folder.len() <= 3 {
                break;
            }
            consider(
                first,
                Heading::Folder(folder),
                ((members - 1) * folder.len()).saturating_sub(members),
            );
        }
        choices.push(best);
    }
    choices
}

fn write_group(out: &mut Vec<String>, heading: Heading, lines: &[&str]) {
    let (Heading::File(prefix) | Heading::Folder(prefix)) = heading else {
        out.extend(lines.iter().map(|&line| line.to_owned()));
        return;
    };
    out.push(prefix.to_owned());
    for &line in lines {
        out.push(match heading {
            _ if line == SEPARATOR => line.to_owned(),
            Heading::File(file) => under_file(line, file).unwrap_or(line).to_owned(),
            _ => format!(" {}", &line[prefix.len()..]),
        });
    }
    out.push(String::new());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(text: &str) -> Option<String> {
        let lines: Vec<&str> = text.split('\n').collect();
        under_headings(&lines, &MatchedNames::among(&lines)).map(|lines| lines.join("\n"))
    }

    #[test]
    fn a_file_heads_its_matches_and_their_context() {
        let output = "src/my-app/part-1-a.py-9-before\nsrc/my-app/part-1-a.py:10:    found\n--\nsrc/my-app/part-1-a.py:20:x:1:\nThe end";
        assert_eq!(
            folded(output).unwrap(),
            "src/my-app/part-1-a.py\n9-before\n10:    found\n--\n20:x:1:\n\nThe end"
        );
    }

    #[test]
    fn a_folder_heads_the_files_below_it() {
        for folder in [
            "/home/dev/My Project/src/",
            "C:\\Users\\dev\\project\\src\\",
            "v1.2:packages/core/src/",
        ] {
            let output = format!("{folder}a.rs:1:one\n{folder}deep/b.rs:2:two\n{folder}c.rs");
            assert_eq!(
                folded(&output).unwrap(),
                format!("{folder}\n a.rs:1:one\n deep/b.rs:2:two\n c.rs\n")
            );
        }
    }

    #[test]
    fn a_path_may_have_letters_of_any_script_but_no_signs() {
        for path in [
            "src/数据/库.py",
            "docs/cafe\u{301}.md",
            "/home/Zoë Q/ü.rs",
            "ветка:файл.go",
        ] {
            assert!(is_path(path), "{path}");
        }
        for text in ["├──src/a.py", "“src/a.py”", "src→dist/a.js", "✓src/a.py"] {
            assert!(!is_path(text), "{text}");
        }
    }

    #[test]
    fn code_prose_and_addresses_get_no_headings() {
        let lines = [
            "/// Reads the file at some/long/folder/name",
            "/* a comment that names some/long/folder/name */",
            "    \"github.com/some/long/module/name\"",
            "https://example.com/some/long/folder/name",
            "+packages/core/src/evaluation/name",
            "Wrote packages/core/src/evaluation/name",
            "2026-01-02T10:20:30.000Z the service started",
        ];
        for line in lines {
            assert_eq!(folded(&[line; 30].join("\n")), None, "{line}");
        }
    }
}
