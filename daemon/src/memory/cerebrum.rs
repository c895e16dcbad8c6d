//! `cerebrum.md`: its entries as people and agents write them, and edits that leave the rest alone.

use std::ops::Range;

use anyhow::{Result, ensure};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use crate::project::Project;
use crate::text::{self, regex};

pub const FILE: &str = ".wolf/cerebrum.md";
pub const TEMPLATE: &str = include_str!("../../../packaging/templates/cerebrum.md");
/// A list item of at most this many words only labels the items under it.
const LONGEST_LABEL: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Section {
    DoNotRepeat,
    Preferences,
    Learnings,
    Decisions,
}

impl Section {
    pub const ALL: [Self; 4] = [Self::DoNotRepeat, Self::Preferences, Self::Learnings, Self::Decisions];

    pub fn heading(self) -> &'static str {
        ["Do-Not-Repeat", "User Preferences", "Key Learnings", "Decision Log"][self as usize]
    }

    fn titled(title: &str) -> Option<Self> {
        let title = text::letters(title).replace("dont", "donot");
        let stems = ["donotrepeat", "preference", "learning", "decision"];
        Self::ALL
            .into_iter()
            .find(|&section| title.contains(stems[section as usize]))
    }
}

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct Entry {
    /// Of the section and the text, so that it changes when either does.
    pub hash: String,
    pub section: Section,
    /// On one line, without its bullet and date.
    pub text: String,
    /// As it was written.
    pub date: Option<String>,
    pub line: usize,
    #[serde(skip)]
    lines: Range<usize>,
}

pub fn hash_of(section: Section, text: &str) -> String {
    text::sha256(format!("{}\n{text}", section.heading()))
}

#[derive(Default)]
pub struct Cerebrum {
    pub entries: Vec<Entry>,
    /// By section: the byte at which its content ends.
    ends: [Option<usize>; 4],
}

struct Reader<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    section: Option<(Section, HeadingLevel)>,
    found: Cerebrum,
}

pub fn parse(text: &str) -> Cerebrum {
    let text = &*text::without_lone_returns(text);
    let skipped = text.len() - text::without_bom(text).len();
    let line_starts = std::iter::once(skipped)
        .chain(text.match_indices('\n').map(|(at, _)| at + 1))
        .collect();
    let mut reader = Reader {
        text,
        line_starts,
        section: None,
        found: Cerebrum::default(),
    };
    let mut events = Parser::new_ext(&text[skipped..], Options::ENABLE_TABLES).into_offset_iter();
    let mut taken_until = 0;
    while let Some((event, range)) = events.next() {
        let range = range.start + skipped..range.end + skipped;
        let mut own = range.clone();
        match event {
            _ if range.start < taken_until => continue,
            Event::Start(Tag::Heading { level, .. }) => reader.heading(level, range.clone()),
            Event::Start(Tag::Item) => {
                let first_line = text[range.clone()].lines().next().unwrap_or_default();
                let has_children = text[range.clone()]
                    .lines()
                    .skip(1)
                    .any(|line| bullet(line.trim_start()) > 0);
                if has_children
                    && first_line.split_whitespace().count() <= LONGEST_LABEL + 1
                    && !first_line.contains('`')
                {
                    own.end = range.start + first_line.len();
                } else {
                    reader.block(range.clone());
                }
            }
            Event::Start(Tag::Paragraph | Tag::TableRow | Tag::CodeBlock(CodeBlockKind::Indented)) => {
                reader.block(range.clone())
            }
            Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_) | Tag::HtmlBlock) => {}
            Event::Start(Tag::TableHead) => _ = events.find(|(event, _)| *event == Event::End(TagEnd::TableHead)),
            _ => continue,
        }
        taken_until = own.end;
        if let Some((section, _)) = reader.section {
            reader.found.ends[section as usize] = Some(range.end);
        }
    }
    reader.found
}

/// The length of the line's bullet, number or check box.
fn bullet(line: &str) -> usize {
    regex!(r"^(?:(?:[-*+]|[0-9]+[.)])[ \t\x{a0}]+|[•◦▪‣·–—][ \t\x{a0}]*|\| *)(?:\[[ xX]\] )?")
        .find(line)
        .map_or(0, |found| found.end())
}

/// The date that the text starts with, and the rest.
fn split_date(text: &str) -> Option<(&str, &str)> {
    let dated = regex!(
        r"(?x) ^\**[\[(]? ( [0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4} (?:[T\x20][0-9:.]{4,}Z?)? | [0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]
            | [0-9]{1,2}(?:st|nd|rd|th)?[\x20-][A-Za-z]{3,9},?[\x20-][0-9]{2,4} | [A-Za-z]{3,9}\.?\x20[0-9]{1,2}(?:st|nd|rd|th)?,?\x20[0-9]{4} )
            [\])]?:?\**(?:\x20*[:|—–-])?(?:\x20+|$)"
    );
    let found = dated.captures(text)?;
    Some((found.get(1)?.as_str(), &text[found.get(0)?.end()..]))
}

impl Reader<'_> {
    fn heading(&mut self, level: HeadingLevel, range: Range<usize>) {
        let title = &self.text[range.clone()];
        // A rule of dashes right under a bare entry makes a heading of it.
        let is_sentence = !title.trim_start().starts_with('#') && title.contains(['.', '`']);
        match (Section::titled(title), self.section) {
            (_, Some(_)) if is_sentence => {
                self.block(range.start..range.start + title.trim_end().rfind('\n').unwrap_or(0))
            }
            (Some(section), _) => self.section = Some((section, level)),
            (None, Some((_, outer))) if level > outer => {}
            (None, _) => self.section = None,
        }
    }

    /// Markdown joins neighbouring lines into one block, although each may be an entry of its own.
    fn block(&mut self, range: Range<usize>) {
        let first = self.line_starts.partition_point(|&start| start <= range.start) - 1;
        let last = self.line_starts.partition_point(|&start| start < range.end);
        let indent = |line: &str| line.len() - line.trim_start().len();
        let (mut start, mut margin, mut previous) = (first, 0, "");
        for number in first..last {
            let line = self.lines(number..number + 1);
            let body = line.trim();
            let follows_sentence = previous.ends_with(['.', '!']) && body.starts_with(char::is_uppercase);
            let is_title = |line: &str| {
                Section::ALL
                    .iter()
                    .any(|section| text::letters(section.heading()) == text::letters(line))
            };
            let opens = bullet(body) > 0
                || split_date(body).is_some()
                || follows_sentence
                || is_title(previous)
                || is_title(body);
            if number == first {
                margin = indent(line);
            } else if opens && indent(line) <= margin {
                self.entry(std::mem::replace(&mut start, number)..number);
            }
            previous = body;
        }
        self.entry(start..last);
    }

    fn bytes(&self, lines: Range<usize>) -> Range<usize> {
        self.line_starts[lines.start]..self.line_starts.get(lines.end).copied().unwrap_or(self.text.len())
    }

    fn entry(&mut self, lines: Range<usize>) {
        let bytes = self.bytes(lines.clone());
        let written = self.text[bytes.clone()].trim_end();
        let whole = text::one_line(&regex!(r"(?s)(?:^|[ \n])<!--.*?-->").replace_all(written, " "));
        if let Some(section) = Section::ALL
            .into_iter()
            .find(|section| text::letters(section.heading()) == text::letters(&whole))
        {
            self.section = Some((section, HeadingLevel::H2));
            return;
        }
        let body = whole[bullet(&whole)..].trim_end_matches([' ', '|']);
        let (date, text) = split_date(body).map_or((None, body), |(date, rest)| (Some(date.to_owned()), rest));
        let is_placeholder = text.contains("_<") && text.contains(">_")
            || matches!(&*text::letters(text), "" | "none" | "noneyet" | "tbd");
        if let Some((section, _)) = self.section.filter(|_| !is_placeholder) {
            let (hash, line) = (hash_of(section, text), lines.start + 1);
            let lines = self.bytes(lines.start..lines.start + written.lines().count());
            self.found.entries.push(Entry {
                hash,
                section,
                text: text.to_owned(),
                date,
                line,
                lines,
            });
        }
    }
}

impl<'a> Reader<'a> {
    fn lines(&self, lines: Range<usize>) -> &'a str {
        &self.text[self.bytes(lines)]
    }
}

fn with_entry(text: &str, section: Section, rule: &str, date: Option<&str>) -> Result<(String, Entry)> {
    let cerebrum = parse(text);
    let wanted =
        |entry: &&Entry| entry.section == section && rule.ends_with(&entry.text) && rule.len() - entry.text.len() < 16;
    if let Some(present) = cerebrum
        .entries
        .iter()
        .find(|entry| entry.hash == hash_of(section, rule))
    {
        return Ok((text.to_owned(), present.clone()));
    }
    let is_dated = matches!(section, Section::DoNotRepeat | Section::Decisions) && split_date(rule).is_none();
    let item = format!(
        "- {}{rule}",
        date.filter(|_| is_dated)
            .map(|date| format!("[{date}] "))
            .unwrap_or_default()
    );
    let after = match cerebrum.ends[section as usize] {
        Some(end)
            if cerebrum
                .entries
                .iter()
                .any(|entry| entry.lines.end >= text[..end].trim_end().len() && entry.section == section) =>
        {
            text::insert_lines(text, end, &item)
        }
        Some(end) => text::insert_lines(text, end, &format!("\n{item}")),
        None => text::insert_lines(text, text.len(), &format!("\n## {}\n\n{item}", section.heading())),
    };
    let added = parse(&after).entries.iter().rev().find(wanted).cloned();
    Ok((
        after,
        added.ok_or_else(|| {
            anyhow::anyhow!("that would not read back as an entry. Look for a comment or code fence left open")
        })?,
    ))
}

/// Adding what is already there changes nothing.
pub fn add(project: &Project, section: Section, rule: &str, today: jiff::civil::Date) -> Result<Entry> {
    let rule = text::one_line(&project.publishable(super::checked("the rule", rule)?));
    project.edit(FILE, TEMPLATE, |text| {
        with_entry(text, section, &rule[bullet(&rule)..], Some(&today.to_string()))
    })
}

fn without_entry(text: &str, id: &str) -> Result<(String, Entry)> {
    let entry = super::by_id(parse(text).entries, |entry| &entry.hash, id, "wolfctl rule list")?;
    let after = format!("{}{}", &text[..entry.lines.start], &text[entry.lines.end..]);
    ensure!(
        parse(&after).entries.len() + 1 == parse(text).entries.len(),
        "removing that entry would change its neighbours. Edit the file by hand"
    );
    Ok((after, entry))
}

/// The entry keeps its place and its date.
pub fn replace(project: &Project, id: &str, rule: &str) -> Result<Entry> {
    let rule = text::one_line(&project.publishable(super::checked("the rule", rule)?));
    project.edit(FILE, TEMPLATE, |text| {
        let before = parse(text).entries;
        let old = super::by_id(&before, |entry| &entry.hash, id, "wolfctl rule list")?;
        let written = &text[old.lines.clone()];
        if old.text == rule {
            return Ok((text.to_owned(), old.clone()));
        }
        let is_nested = written.lines().skip(1).any(|line| bullet(line.trim_start()) > 0) || written.contains("```");
        ensure!(
            !is_nested && !written.trim_start().starts_with('|'),
            "this entry is a table row or has parts. Edit the file by hand"
        );
        let margin = &written[..written.len() - written.trim_start().len() + bullet(written.trim_start())];
        let date = old.date.as_ref().map(|date| format!("[{date}] ")).unwrap_or_default();
        let comments: String = regex!(r"(?s)[ \n]<!--.*?-->")
            .find_iter(written)
            .map(|found| found.as_str())
            .collect();
        let line = format!(
            "{margin}{date}{}{comments}{}",
            &rule[bullet(&rule)..],
            text::newline_of(text)
        );
        let after = format!("{}{line}{}", &text[..old.lines.start], &text[old.lines.end..]);
        let entries = parse(&after).entries;
        let new = entries
            .iter()
            .find(|entry| entry.line == old.line && entries.len() == before.len())
            .cloned();
        Ok((
            after,
            new.ok_or_else(|| anyhow::anyhow!("that would change its neighbours. Edit the file by hand"))?,
        ))
    })
}

pub fn remove(project: &Project, id: &str) -> Result<Entry> {
    project.edit(FILE, TEMPLATE, |text| without_entry(text, id))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: [&str; 16] = [
        "# Title",
        "## Do-Not-Repeat",
        "## key learnings",
        "### Frontend",
        "",
        "---",
        "> A quote",
        "<!-- a hint -->",
        "- Never use `x`.",
        "* Avoid y",
        "  wrapped text",
        "[2026-01-02] Bare and dated.",
        "Plain prose, ไทย.",
        "```\ncode\n```",
        "| a | b |",
        "1. Numbered",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 300, ..Default::default() })]

        #[test]
        fn writes_keep_every_hand_written_line_even_one_that_arrives_meanwhile(
            lines in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..14),
            newline in prop::sample::select(&["\n", "\r\n"][..]),
            interruptions in 0..3usize,
        ) {
            let dir = tempfile::tempdir().unwrap();
            let project = Project::open(dir.path()).unwrap();
            let path = project.root.join(FILE);
            let mut by_hand = lines.join("\n").replace('\n', newline);
            std::fs::write(&path, &by_hand).unwrap();
            let mut left = interruptions;
            let added = project.edit(FILE, TEMPLATE, |text| {
                if left > 0 {
                    left -= 1;
                    by_hand += &format!("{newline}- Typed meanwhile {left}.{newline}");
                    std::fs::write(&path, &by_hand).unwrap();
                }
                with_entry(text, Section::DoNotRepeat, "Never use `ours`.", Some("2026-01-01"))
            }).unwrap();
            let holds_all = || {
                let now = std::fs::read_to_string(&path).unwrap();
                let mut remaining = now.lines();
                by_hand.lines().all(|line| remaining.any(|kept| kept == line))
            };
            prop_assert!(holds_all());
            prop_assert_eq!(&added.text, "Never use `ours`.");
            let _refusal_changes_nothing = remove(&project, &added.hash);
            prop_assert!(holds_all());
        }
    }
}
