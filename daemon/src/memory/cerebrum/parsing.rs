//! Finding the entries of `cerebrum.md`, in lists, tables and plain paragraphs.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::entry::{Entry, Section, hash_of};
use super::lead_in;
use super::markup::{bullet_length, has_children, indent_of, split_date, without_bullet};
use crate::text::{self, regex};

/// A list item of at most this many words only labels the items under it.
const LONGEST_LABEL: usize = 3;

#[derive(Default)]
pub struct Cerebrum {
    pub entries: Vec<Entry>,
    /// The first lines of fenced blocks that belong to no entry, and so are never quoted.
    pub loose_blocks: Vec<usize>,
    /// By section: the byte at which its content ends.
    ends: [Option<usize>; Section::ALL.len()],
}

impl Cerebrum {
    /// `None` if the file has no such section.
    pub(super) fn end_of(&self, section: Section) -> Option<usize> {
        self.ends[section as usize]
    }
}

pub fn parse(text: &str) -> Cerebrum {
    let text = &*text::without_lone_returns(text);
    let bom_length = text.len() - text::without_bom(text).len();
    let mut reader = Reader::new(text, bom_length);
    let mut events = Parser::new_ext(&text[bom_length..], Options::ENABLE_TABLES).into_offset_iter();
    let mut read_until = bom_length + front_matter_length(&text[bom_length..]);
    while let Some((event, bytes)) = events.next() {
        let bytes = bytes.start + bom_length..bytes.end + bom_length;
        let Event::Start(tag) = event else { continue };
        if bytes.start < read_until {
            continue;
        }
        let mut end_of_own_text = bytes.end;
        match tag {
            Tag::Heading { level, .. } => reader.read_heading(level, bytes.clone()),
            Tag::Item => match label_of(&text[bytes.clone()]) {
                Some(label) => {
                    end_of_own_text = bytes.start + label.len();
                    reader
                        .labels
                        .push((bytes.clone(), text::one_line(without_bullet(label.trim_start()))));
                }
                None => reader.read_block(bytes.clone()),
            },
            Tag::Paragraph | Tag::BlockQuote(_) if reader.is_introduction(bytes.clone()) => {}
            Tag::Paragraph | Tag::TableRow | Tag::CodeBlock(CodeBlockKind::Indented) => {
                reader.read_block(bytes.clone());
            }
            // These belong to their section, but hold no entry.
            Tag::CodeBlock(_) => reader.found.loose_blocks.push(reader.line_at(bytes.start) + 1),
            Tag::HtmlBlock => {}
            Tag::Table(_) => {
                let head = text[bytes.clone()].lines().next().unwrap_or_default();
                reader
                    .labels
                    .push((bytes, text::one_line(head.trim_matches(['|', ' ']))));
                continue;
            }
            Tag::TableHead => {
                events.find(|(event, _)| *event == Event::End(TagEnd::TableHead));
            }
            _ => continue,
        }
        read_until = end_of_own_text;
        if let Some(section) = reader.section_that_takes_entries() {
            reader.found.ends[section as usize] = Some(bytes.end);
        }
    }
    reader.found
}

/// Settings between two rules of dashes at the very top.
fn front_matter_length(text: &str) -> usize {
    let front_matter = regex!(r"\A---\r?\n(?:[a-z_-]+:.*\n(?: +.*\n)*)+---");
    front_matter.find(text).map_or(0, |found| found.end())
}

/// The first line of a list item that only names the items under it, as in `- Frontend:`.
fn label_of(item: &str) -> Option<&str> {
    let first_line = item.lines().next()?;
    let is_short = first_line.split_whitespace().count() <= LONGEST_LABEL + 1;
    (is_short && !first_line.contains('`') && has_children(item)).then_some(first_line)
}

/// Both lines are trimmed.
fn opens_entry(line: &str, previous_line: &str) -> bool {
    let follows_sentence = previous_line.ends_with(['.', '!']) && line.starts_with(char::is_uppercase);
    bullet_length(line) > 0
        || split_date(line).is_some()
        || follows_sentence
        || Section::named_by(previous_line).is_some()
        || Section::named_by(line).is_some()
}

fn is_plain_rule(text: &str) -> bool {
    regex!(r"(?mi-u)^\**(?:never|always|avoid|don't|do not)\b|^(?:use|prefer|no) `|\(ban").is_match(text)
}

/// The marks of a quotation or a heading.
fn without_marks(written: &str) -> Cow<'_, str> {
    if written.starts_with('>') || written.starts_with("##") {
        regex!(r"(?m)^[>#]+").replace_all(written, "")
    } else {
        written.into()
    }
}

fn is_placeholder(text: &str) -> bool {
    let is_blank_to_fill = text.contains("_<") && text.contains(">_");
    let is_files_date = regex!(r"(?i-u)^[*_]*last updated[:*_ ]*[0-9][0-9T:.Z/ -]*[*_]*$").is_match(text);
    is_blank_to_fill || is_files_date || matches!(&*text::letters(text), "" | "none" | "noneyet" | "tbd")
}

#[derive(Clone, Copy)]
struct OpenSection {
    section: Section,
    level: HeadingLevel,
}

struct Reader<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    /// `None` outside the usual sections.
    open: Option<OpenSection>,
    topic: Option<String>,
    /// List items that only name those under them, and tables' heads, each with the bytes that it is about.
    labels: Vec<(Range<usize>, String)>,
    /// No heading but the file's title has come yet.
    is_at_top: bool,
    hashes: HashSet<String>,
    /// How many entries so far have had each hash, topic and date.
    likenesses: HashMap<String, usize>,
    found: Cerebrum,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, bom_length: usize) -> Self {
        let mut line_starts = vec![bom_length];
        line_starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
        Self {
            text,
            line_starts,
            open: None,
            topic: None,
            labels: Vec::new(),
            is_at_top: true,
            hashes: HashSet::new(),
            likenesses: HashMap::new(),
            found: Cerebrum::default(),
        }
    }

    fn read_heading(&mut self, level: HeadingLevel, bytes: Range<usize>) {
        let title = &self.text[bytes.clone()];
        // A rule of dashes right under a bare entry makes a heading of it.
        let is_sentence = !title.trim_start().starts_with('#') && title.contains(['.', '`']);
        if is_sentence && self.open.is_some() {
            let above_dashes = title.trim_end().rfind('\n').unwrap_or(0);
            self.read_block(bytes.start..bytes.start + above_dashes);
            return;
        }
        let words = text::one_line(title.lines().next().unwrap_or_default().trim_matches(['#', ' ']));
        let section = Section::titled(title);
        self.open.take_if(|open| level <= open.level);
        let is_label = !words.contains('`') && (section.is_some() || lead_in::prohibition_in(&words).is_some());
        if is_plain_rule(&words) && !is_label && title.starts_with("##") {
            self.read_block(bytes);
        }
        if let Some(section) = section {
            self.open_section(section, level);
        } else {
            let is_files_title = self.is_at_top && level == HeadingLevel::H1 && !text::letters(&words).contains("rule");
            if !is_files_title {
                self.topic = Some(words);
                self.is_at_top = false;
            }
        }
    }

    /// Of the headings that are no usual section's, only the one that we would make takes new entries.
    fn section_that_takes_entries(&self) -> Option<Section> {
        match self.open {
            Some(open) => Some(open.section),
            None => (self.topic.as_deref() == Some(Section::Other.heading())).then_some(Section::Other),
        }
    }

    fn key_of(&mut self, hash: &str, topic: Option<&str>, date: Option<&str>) -> String {
        let likeness = [hash, topic.unwrap_or_default(), date.unwrap_or_default()].join("\n");
        let count = self.likenesses.entry(likeness.clone()).or_default();
        *count += 1;
        text::sha256(format!("{likeness}\n{count}"))
    }

    fn open_section(&mut self, section: Section, level: HeadingLevel) {
        self.open = Some(OpenSection { section, level });
        self.topic = None;
        self.is_at_top = false;
    }

    /// Prose at the top says what the file is, unless it plainly is a rule.
    fn is_introduction(&self, bytes: Range<usize>) -> bool {
        let prose = self.text[bytes].trim_start();
        let names_a_section = prose.lines().any(|line| Section::named_by(line).is_some());
        let is_listed = bullet_length(prose.trim_start_matches(['>', ' '])) > 0 || split_date(prose).is_some();
        let names_code = prose.contains('`') && !prose.starts_with('>');
        self.is_at_top && !names_code && !names_a_section && !is_plain_rule(prose) && !is_listed
    }

    /// Counted from 0.
    fn line_at(&self, byte: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= byte) - 1
    }

    /// Markdown joins neighbouring lines into one block, although each may be an entry of its own.
    fn read_block(&mut self, bytes: Range<usize>) {
        let first = self.line_at(bytes.start);
        let mut own = &self.text[..bytes.end];
        if self.line(first).starts_with('>') {
            // A block in a quotation ends after the next line's mark.
            own = own.trim_end_matches(['>', ' ', '\r', '\n']);
        }
        let end = self
            .line_starts
            .partition_point(|&start| start < own.len())
            .max(first + 1);
        let margin = indent_of(self.line(first));
        let mut entry_start = first;
        for number in first + 1..end {
            let is_outermost = indent_of(self.line(number)) <= margin;
            if is_outermost && opens_entry(self.line(number).trim(), self.line(number - 1).trim()) {
                self.read_entry(entry_start..number);
                entry_start = number;
            }
        }
        self.read_entry(entry_start..end);
    }

    fn read_entry(&mut self, lines: Range<usize>) {
        let written = self.text[self.bytes_of(lines.clone())].trim_end();
        let unquoted = without_marks(written);
        let without_comments = regex!(r"(?s)(?:^|[ \n])<!--.*?-->").replace_all(&unquoted, " ");
        let whole = text::one_line(&without_comments);
        if let Some(section) = Section::named_by(&whole) {
            return self.open_section(section, HeadingLevel::H2);
        }
        let section = self.open.map_or(Section::Other, |open| open.section);
        let body = without_bullet(&whole).trim_end_matches([' ', '|']);
        let dated = split_date(body);
        let text = dated.as_ref().map_or(body, |dated| dated.rest);
        if is_placeholder(text) {
            return;
        }
        let start = self.line_starts[lines.start];
        self.labels.retain(|(bytes, _)| start < bytes.end);
        let topic = self
            .labels
            .last()
            .map(|(_, label)| label)
            .or(self.topic.as_ref())
            .cloned();
        let hash = hash_of(section, text);
        let date = dated.map(|dated| dated.date.to_owned());
        let key = self.key_of(&hash, topic.as_deref(), date.as_deref());
        self.found.entries.push(Entry {
            is_repeat: !self.hashes.insert(hash.clone()),
            hash,
            key,
            section,
            text: text.to_owned(),
            date,
            line: lines.start + 1,
            topic,
            bytes: self.bytes_of(lines.start..lines.start + written.lines().count()),
        });
    }

    /// Lines are counted from 0.
    fn bytes_of(&self, lines: Range<usize>) -> Range<usize> {
        let end = self.line_starts.get(lines.end).copied().unwrap_or(self.text.len());
        self.line_starts[lines.start]..end
    }

    fn line(&self, number: usize) -> &'a str {
        &self.text[self.bytes_of(number..number + 1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(file: &str) -> Vec<String> {
        parse(file).entries.into_iter().map(|entry| entry.text).collect()
    }

    #[test]
    fn an_entry_is_one_line_without_its_bullet_date_and_comments() {
        let file = "\u{feff}## DO NOT REPEAT\r\n\r\n* [2026-01-02] Never use `a`,\r\n  ever. <!-- why -->\r\n";
        let entry = parse(file).entries.remove(0);
        assert_eq!(entry.text, "Never use `a`, ever.");
        assert_eq!(entry.date.as_deref(), Some("2026-01-02"));
        assert_eq!((entry.section, entry.line), (Section::DoNotRepeat, 3));
    }

    #[test]
    fn a_section_lasts_through_deeper_headings_until_one_at_its_level() {
        let entries = parse("## Learnings\n- a\n### Web\n- b\n## Rules\n- c\n").entries;
        let places = Vec::from_iter(entries.iter().map(|entry| (entry.section, entry.topic.as_deref())));
        assert_eq!(
            places,
            [
                (Section::Learnings, None),
                (Section::Learnings, Some("Web")),
                (Section::Other, Some("Rules"))
            ]
        );
    }

    #[test]
    fn a_heading_that_is_a_rule_is_an_entry() {
        let file = "## Rules\n### Never use `a`\nIt leaks.\n### Avoid\n### Never use var\n### Avoid `decision`\n";
        assert_eq!(
            texts(file),
            ["Never use `a`", "It leaks.", "Never use var", "Avoid `decision`"]
        );
    }

    #[test]
    fn each_item_and_paragraph_of_a_quotation_is_an_entry() {
        assert_eq!(texts("## Rules\n> - a\n> - b\n>   c\n>\n> d\n"), ["a", "b c", "d"]);
    }

    #[test]
    fn at_the_top_only_a_list_or_a_plain_rule_holds_entries() {
        let file =
            "---\nname: a\n---\n# Cerebrum\n\n> Do not edit by hand.\n\nWhat we learnt.\n\nNunca usar `a`.\n\n- b\n";
        assert_eq!(texts(file), ["Nunca usar `a`.", "b"]);
    }

    #[test]
    fn sentences_on_neighbouring_lines_are_entries_of_their_own() {
        let file = "**Key Learnings:**\n\nFirst thing.\nSecond thing,\nwrapped.\n---\n";
        assert_eq!(texts(file), ["First thing.", "Second thing, wrapped."]);
    }

    #[test]
    fn labels_placeholders_code_and_table_heads_are_no_entries() {
        let file = "## Decisions\n- Frontend:\n  - a\n- None yet\n- _<fill in>_\n\n> b\n\n```\nc\n```\n\n| d |\n|---|\n| e |\n";
        assert_eq!(texts(file), ["a", "b", "e"]);
        assert_eq!(parse(file).loose_blocks, [9]);
    }
}
