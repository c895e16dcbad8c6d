//! Adding, replacing and removing an entry of `cerebrum.md`. Each edit is read back before it is written.

use std::collections::HashSet;

use anyhow::Result;
use jiff::civil::Date;

use super::entry::{Entry, Section, hash_of};
use super::markup::{bullet_length, has_children, indent_of, split_date, without_bullet};
use super::parsing::{Cerebrum, parse};
use crate::error::Error;
use crate::memory::input::{by_id, checked};
use crate::memory::placement::Placement;
use crate::project::Project;
use crate::text::{self, regex};

pub const FILE: &str = ".wolf/cerebrum.md";
pub const TEMPLATE: &str = include_str!("../../../../packaging/templates/cerebrum.md");
/// A rule may start with a date or a bullet, which its entry's text lacks. Neither is this long.
const LONGER_THAN_ANY_PREFIX: usize = 16;

/// Adding what is already there changes nothing.
pub fn add(project: &Project, section: Section, rule: &str, today: Date) -> Result<Entry> {
    let rule = publishable_line(rule)?;
    let placement = Placement::of(project, FILE);
    project.edit(FILE, TEMPLATE, |text| {
        with_entry(text, section, without_bullet(&rule), today, &placement)
    })
}

/// The entry keeps its place and its date.
pub fn replace(project: &Project, id: &str, rule: &str) -> Result<Entry> {
    let rule = publishable_line(rule)?;
    project.edit(FILE, TEMPLATE, |text| with_entry_replaced(text, id, &rule))
}

pub fn remove(project: &Project, id: &str) -> Result<Entry> {
    project.edit(FILE, TEMPLATE, |text| without_entry(text, id))
}

fn publishable_line(rule: &str) -> Result<String> {
    Ok(text::one_line(checked("the rule", rule)?))
}

fn find(entries: &[Entry], id: &str) -> Result<Entry> {
    by_id(entries, |entry| &entry.hash, id, "wolfctl rule list").cloned()
}

fn only_by_hand(reason: &str) -> anyhow::Error {
    Error::usage(reason).hint("Edit the file by hand").into()
}

fn with_entry(text: &str, section: Section, rule: &str, today: Date, placement: &Placement) -> Result<(String, Entry)> {
    let cerebrum = parse(text);
    let hash = hash_of(section, rule);
    if let Some(present) = cerebrum.entries.iter().find(|entry| entry.hash == hash) {
        return Ok((text.to_owned(), present.clone()));
    }

    let wants_date = matches!(section, Section::DoNotRepeat | Section::Decisions) && split_date(rule).is_none();
    let item = if wants_date {
        format!("- [{today}] {rule}")
    } else {
        format!("- {rule}")
    };
    let after = match successor(text, &cerebrum, section, placement) {
        Some(Entry { bytes, .. }) => {
            let (head, tail) = text.split_at(bytes.start);
            format!("{head}{item}{}{tail}", text::newline_of(text))
        }
        None => insert_item(text, &cerebrum, section, &item),
    };

    let is_the_rule = |entry: &Entry| {
        let prefix = rule.strip_suffix(&entry.text);
        entry.section == section && prefix.is_some_and(|prefix| prefix.len() < LONGER_THAN_ANY_PREFIX)
    };
    let Some(added) = parse(&after).entries.into_iter().rfind(is_the_rule) else {
        let error = Error::config("that would not read back as an entry");
        return Err(error.hint("Look for a comment or code fence left open").into());
    };
    Ok((after, added))
}

/// The entry that a new one goes before. It is in the section's last list, so that no subheading comes between.
fn successor<'a>(text: &str, cerebrum: &'a Cerebrum, section: Section, placement: &Placement) -> Option<&'a Entry> {
    let committed: HashSet<String> = parse(&placement.committed)
        .entries
        .into_iter()
        .map(|entry| entry.hash)
        .collect();
    let mut last_list = Vec::new();
    let mut list_start = cerebrum.end_of(section)?;
    for entry in cerebrum.entries.iter().rev().filter(|entry| entry.section == section) {
        let is_adjoining = text
            .get(entry.bytes.end..list_start)
            .is_none_or(|gap| gap.trim().is_empty());
        if !is_adjoining || !text[entry.bytes.start..].starts_with(['-', '*', '+']) {
            break;
        }
        list_start = entry.bytes.start;
        last_list.push(entry);
    }
    let candidates = last_list.into_iter().filter(|entry| committed.contains(&entry.hash));
    placement.choose(candidates, |entry| entry.hash.clone())
}

/// At the end of its section, which is made if need be.
fn insert_item(text: &str, cerebrum: &Cerebrum, section: Section, item: &str) -> String {
    let Some(end) = cerebrum.end_of(section) else {
        return text::insert_lines(text, text.len(), &format!("\n## {}\n\n{item}", section.heading()));
    };
    let end_of_content = text[..end].trim_end().len();
    let is_last = |entry: &Entry| entry.section == section && entry.bytes.end >= end_of_content;
    if cerebrum.entries.iter().any(is_last) {
        text::insert_lines(text, end, item)
    } else {
        text::insert_lines(text, end, &format!("\n{item}"))
    }
}

fn without_entry(text: &str, id: &str) -> Result<(String, Entry)> {
    let entries = parse(text).entries;
    let entry = find(&entries, id)?;
    let mut after = text.to_owned();
    after.replace_range(entry.bytes.clone(), "");
    if parse(&after).entries.len() + 1 != entries.len() {
        return Err(only_by_hand("removing that entry would change its neighbours"));
    }
    Ok((after, entry))
}

fn with_entry_replaced(text: &str, id: &str, rule: &str) -> Result<(String, Entry)> {
    let entries_before = parse(text).entries;
    let old = find(&entries_before, id)?;
    if old.text == rule {
        return Ok((text.to_owned(), old));
    }
    let written = &text[old.bytes.clone()];
    if has_children(written) || written.contains("```") || written.trim_start().starts_with('|') {
        return Err(only_by_hand("this entry is a table row or has parts"));
    }

    let line = reworded(written, old.date.as_deref(), rule) + text::newline_of(text);
    let mut after = text.to_owned();
    after.replace_range(old.bytes.clone(), &line);

    let entries = parse(&after).entries;
    match entries.iter().find(|entry| entry.line == old.line) {
        Some(new) if entries.len() == entries_before.len() => Ok((after, new.clone())),
        _ => Err(only_by_hand("that would change its neighbours")),
    }
}

/// The new words, with the indent, bullet, date and comments that the entry had.
fn reworded(written: &str, date: Option<&str>, rule: &str) -> String {
    let margin = indent_of(written) + bullet_length(written.trim_start());
    let mut line = written[..margin].to_owned();
    if let Some(date) = date {
        line += &format!("[{date}] ");
    }
    line += without_bullet(rule);
    for comment in regex!(r"(?s)[ \n]<!--.*?-->").find_iter(written) {
        line += comment.as_str();
    }
    line
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const TODAY: Date = jiff::civil::date(2026, 1, 1);

    fn added(text: &str, section: Section, rule: &str) -> String {
        with_entry(text, section, rule, TODAY, &Placement::default()).unwrap().0
    }

    #[test]
    fn a_rule_joins_its_list_once_with_a_date_and_the_files_line_ending() {
        let after = added("## Do-Not-Repeat\r\n- a\r\n\r\n## Other\r\n", Section::DoNotRepeat, "b");
        assert_eq!(after, "## Do-Not-Repeat\r\n- a\r\n- [2026-01-01] b\r\n\r\n## Other\r\n");
        assert_eq!(added(&after, Section::DoNotRepeat, "b"), after);
    }

    #[test]
    fn a_missing_section_is_made_and_a_learning_has_no_date() {
        assert_eq!(
            added("# Notes", Section::Learnings, "a"),
            "# Notes\n\n## Key Learnings\n\n- a\n"
        );
    }

    #[test]
    fn a_rule_that_an_open_fence_would_swallow_is_refused() {
        let error = with_entry("```\n", Section::Learnings, "a", TODAY, &Placement::default()).unwrap_err();
        assert!(error.to_string().starts_with("that would not read back as an entry."));
    }

    #[test]
    fn a_replaced_entry_keeps_its_bullet_date_and_comment() {
        let id = hash_of(Section::Decisions, "old");
        let (after, _) = with_entry_replaced("## Decisions\n* [2025-02-03] old <!-- c -->\n* b\n", &id, "new").unwrap();
        assert_eq!(after, "## Decisions\n* [2025-02-03] new <!-- c -->\n* b\n");
    }

    #[test]
    fn a_removed_entry_takes_all_its_lines_and_no_others() {
        let id = hash_of(Section::Decisions, "a wrapped");
        let (after, _) = without_entry("## Decisions\n- a\n  wrapped\n\n- b\n", &id).unwrap();
        assert_eq!(after, "## Decisions\n\n- b\n");
    }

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
                with_entry(text, Section::DoNotRepeat, "Never use `ours`.", TODAY, &Placement::default())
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
