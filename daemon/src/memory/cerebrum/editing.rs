//! Adding, replacing and removing an entry of `cerebrum.md`. Each edit is read back before it is written.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;
use jiff::civil::Date;

use super::borrowing::starting_text;
use super::entry::{self, Entry, Section};
use super::file::FILE;
use super::markup::{bullet_length, split_date, without_bullet};
use super::parsing::{Cerebrum, parse};
use super::rewording::reworded;
use super::{made_sections, spacing};
use crate::error::Error;
use crate::memory::input::checked;
use crate::memory::placement::Placement;
use crate::project::Project;
use crate::text;

/// A rule may start with a date or a bullet, which its entry's text lacks. Neither is this long.
const LONGER_THAN_ANY_PREFIX: usize = 16;

/// An entry as the file holds it after an edit.
#[derive(Debug)]
pub struct Written {
    pub entry: Entry,
    /// The file held no entry with this text in this section before.
    pub is_new: bool,
    has_new_heading: bool,
}

impl Written {
    fn of(entry: Entry, before: &Cerebrum) -> Self {
        Self {
            is_new: before.entries.iter().all(|known| known.hash != entry.hash),
            has_new_heading: before.end_of(entry.section).is_none()
                && before
                    .entries
                    .iter()
                    .all(|known| known.topic != entry.topic || known.section != entry.section),
            entry,
        }
    }
}

/// Adding what is already there changes nothing.
pub fn add(project: &Project, section: Section, rule: &str, today: Date) -> Result<Written> {
    let rule = publishable_line(rule)?;
    let placement = Placement::of(project, FILE);
    write(project, |text| {
        with_entry(text, section, without_bullet(&rule), today, &placement)
    })
}

/// The entry keeps all that is not changed. It keeps its place too, unless it is given another section.
pub fn replace(project: &Project, id: &str, rule: &str, section: Option<Section>) -> Result<Written> {
    write(project, |text| {
        let (mut after, mut entry) = with_entry_replaced(text, id, rule)?;
        if let Some(section) = section.filter(|section| *section != entry.section) {
            (after, entry) = with_entry_moved(&after, &entry, section)?;
        }
        Ok((after, Written::of(entry, &parse(text))))
    })
}

pub fn remove(project: &Project, id: &str) -> Result<Entry> {
    let (entry, took_heading) = project.edit(FILE, &starting_text(project)?, |text| {
        let entry = find(text, id)?;
        let own_heading = lone_heading_of(text, &entry).filter(|_| made_sections::has(project, entry.section));
        let took_heading = own_heading.is_some();
        let start = own_heading.unwrap_or(entry.bytes.start);
        let after = without_lines(text, &entry, start..entry.bytes.end)?;
        Ok((after, (entry, took_heading)))
    })?;
    if took_heading {
        made_sections::forget(project, entry.section);
    }
    Ok(entry)
}

fn write(project: &Project, change: impl FnMut(&str) -> Result<(String, Written)>) -> Result<Written> {
    let written = project.edit(FILE, &starting_text(project)?, change)?;
    if written.has_new_heading {
        made_sections::note(project, written.entry.section);
    }
    Ok(written)
}

fn publishable_line(rule: &str) -> Result<String> {
    Ok(text::one_line(checked("the rule", rule)?))
}

fn find(text: &str, id: &str) -> Result<Entry> {
    entry::find(parse(text).entries, |entry| entry, id)
}

fn only_by_hand(reason: &str) -> anyhow::Error {
    Error::usage(reason).hint("Edit the file by hand").into()
}

fn with_entry(
    text: &str,
    section: Section,
    rule: &str,
    today: Date,
    placement: &Placement,
) -> Result<(String, Written)> {
    let cerebrum = parse(text);
    let wants_date = matches!(section, Section::DoNotRepeat | Section::Decisions) && split_date(rule).is_none();
    let item = if wants_date {
        format!("- [{today}] {rule}")
    } else {
        format!("- {rule}")
    };
    let after = match successor(text, &cerebrum, section, placement) {
        Some(next) => spacing::insert_at(text, next.bytes.start, &item),
        None => insert_item(text, &cerebrum, section, &item),
    };

    let is_the_rule = |entry: &Entry| {
        let prefix = rule.strip_suffix(&entry.text);
        entry.section == section && prefix.is_some_and(|prefix| prefix.len() < LONGER_THAN_ANY_PREFIX)
    };
    let added = arrival(&cerebrum, &after, is_the_rule)?;
    Ok(match cerebrum.entries.iter().find(|entry| entry.hash == added.hash) {
        Some(present) => (text.to_owned(), Written::of(present.clone(), &cerebrum)),
        None => (after, Written::of(added, &cerebrum)),
    })
}

/// The entry that the text has gained.
fn arrival(before: &Cerebrum, after: &str, is_expected: impl Fn(&Entry) -> bool) -> Result<Entry> {
    let known: HashSet<&str> = before.entries.iter().map(|entry| entry.key.as_str()).collect();
    let mut entries = parse(after).entries.into_iter();
    entries
        .find(|entry| !known.contains(entry.key.as_str()) && is_expected(entry))
        .ok_or_else(|| {
            let error = Error::config("that would not read back as an entry");
            error.hint("Look for a comment or code fence left open").into()
        })
}

/// The entry that a new one goes before. It is in the section's last list, so that no subheading comes between.
fn successor<'a>(text: &str, cerebrum: &'a Cerebrum, section: Section, placement: &Placement) -> Option<&'a Entry> {
    let committed: HashSet<String> = parse(&placement.committed)
        .entries
        .into_iter()
        .map(|entry| entry.hash)
        .collect();
    let mut last_list = Vec::new();
    let end = cerebrum.end_of(section)?;
    let mut list_start = end;
    let is_in_section = |entry: &&Entry| entry.section == section && entry.bytes.start < end;
    for entry in cerebrum.entries.iter().rev().filter(is_in_section) {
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
        let at = spacing::after_content(text, text.len());
        let gap = if text::without_bom(&text[..at]).is_empty() {
            ""
        } else {
            "\n"
        };
        return spacing::insert_at(text, at, &format!("{gap}## {}\n\n{item}", section.heading()));
    };
    let at = spacing::after_content(text, end);
    let follows_entry = cerebrum.entries.iter().any(|entry| entry.bytes.end == at);
    let gap = if follows_entry { "" } else { "\n" };
    spacing::insert_at(text, at, &format!("{gap}{item}"))
}

/// Where its heading starts, if that is written as we would write it and has nothing else under it.
fn lone_heading_of(text: &str, entry: &Entry) -> Option<usize> {
    let gap = spacing::line_above(text, entry.bytes.start)?;
    let heading = spacing::line_above(text, gap.start)?;
    let is_ours = text[heading.start..gap.end].trim_end() == format!("## {}", entry.section.heading());
    let rest = text[entry.bytes.end..].trim_start();
    (is_ours && (rest.is_empty() || rest.starts_with("## "))).then_some(heading.start)
}

/// `lines` hold the entry. No other entry may be read differently afterwards.
fn without_lines(text: &str, entry: &Entry, lines: Range<usize>) -> Result<String> {
    let others = hashes_apart_from(&parse(text), entry.line);
    for lines in [spacing::with_spare_blank_line(text, lines.clone()), lines] {
        let after = spacing::remove(text, lines);
        if parse(&after).entries.iter().map(|entry| &entry.hash).eq(&others) {
            return Ok(after);
        }
    }
    Err(only_by_hand("removing that entry would change its neighbours"))
}

fn hashes_apart_from(cerebrum: &Cerebrum, line: usize) -> Vec<String> {
    let others = cerebrum.entries.iter().filter(|entry| entry.line != line);
    others.map(|entry| entry.hash.clone()).collect()
}

fn with_entry_replaced(text: &str, id: &str, rule: &str) -> Result<(String, Entry)> {
    let old = find(text, id)?;
    if old.text == text::one_line(rule) {
        return Ok((text.to_owned(), old));
    }
    let rule = publishable_line(rule)?;
    // A bullet that was typed is the entry's own again, unless its text has always started that way.
    let rule = if bullet_length(&old.text) == 0 {
        without_bullet(&rule)
    } else {
        &rule
    };
    if rule.trim().is_empty() {
        return Err(Error::usage("the rule is empty, apart from its bullet").into());
    }
    let Some(lines) = reworded(&text[old.bytes.clone()], &old.text, rule) else {
        return Err(only_by_hand(
            "that would change the entry's shape: the items under it, its code block or its table's cells",
        ));
    };
    let mut after = text.to_owned();
    after.replace_range(old.bytes.clone(), &lines);

    let cerebrum = parse(&after);
    if hashes_apart_from(&cerebrum, old.line) != hashes_apart_from(&parse(text), old.line) {
        return Err(only_by_hand("that would change its neighbours"));
    }
    match cerebrum.entries.into_iter().find(|entry| entry.line == old.line) {
        Some(new) => Ok((after, new)),
        None => Err(only_by_hand("that would not read back as an entry")),
    }
}

/// A list item moves as it is written. Anything else becomes one.
fn with_entry_moved(text: &str, entry: &Entry, section: Section) -> Result<(String, Entry)> {
    let written = text[entry.bytes.clone()].trim();
    if written.starts_with(['|', '>', '#']) {
        return Err(only_by_hand("a table row, a quotation or a heading cannot be moved"));
    }
    let bullet = if bullet_length(written) == 0 { "- " } else { "" };
    let without = without_lines(text, entry, entry.bytes.clone())?;
    let cerebrum = parse(&without);
    let after = insert_item(&without, &cerebrum, section, &format!("{bullet}{written}"));
    let moved = arrival(&cerebrum, &after, |new| {
        new.section == section && new.text == entry.text
    })?;
    Ok((after, moved))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::memory::cerebrum::TEMPLATE;
    use crate::memory::cerebrum::hash_of;
    use crate::project::throwaway;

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
            "# Notes\n\n## Key Learnings\n\n- a"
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
        let after = after_edits("## Decisions\n- a\n  wrapped\n\n- b\n", |project| {
            remove(project, &id).unwrap();
        });
        assert_eq!(after, "## Decisions\n\n- b\n");
    }

    fn after_edits(text: &str, edits: impl FnOnce(&Project)) -> String {
        let (_dir, project) = throwaway();
        std::fs::write(project.root.join(FILE), text).unwrap();
        edits(&project);
        std::fs::read_to_string(project.root.join(FILE)).unwrap()
    }

    #[test]
    fn a_rule_is_already_there_whatever_bullet_or_date_is_typed_before_it() {
        let text = "## Do-Not-Repeat\n* 2025-02-03: Never use `a`\n";
        for typed in ["Never  use `a`", "- Never use `a`", "[2026-01-01] Never use `a`"] {
            let is_new = |project: &Project| add(project, Section::DoNotRepeat, typed, TODAY).unwrap().is_new;
            assert_eq!(after_edits(text, |project| assert!(!is_new(project))), text);
        }
    }

    #[test]
    fn other_notes_share_one_heading() {
        let text = added(&added("## Mine\n- m\n", Section::Other, "a"), Section::Other, "b");
        assert_eq!(text, "## Mine\n- m\n\n## Other Notes\n\n- a\n- b\n");
    }

    #[test]
    fn each_occurrence_of_a_rule_has_an_id_of_its_own_and_the_hash_names_the_first() {
        let text = "## Web\n- same\n## Api\n- same\n- same\n";
        let entries = parse(text).entries;
        assert!(entries[0].hash.starts_with(entries[0].id()));
        let edited = |id: &str| with_entry_replaced(text, id, "new").unwrap().1.line;
        assert_eq!(
            Vec::from_iter(entries.iter().map(|entry| edited(entry.id()))),
            [2, 4, 5]
        );
        assert_eq!(
            Vec::from_iter(entries.iter().map(|entry| edited(&entry.key))),
            [2, 4, 5]
        );
        assert_eq!(edited(&entries[2].hash), 2);
        let after = after_edits(text, |project| drop(remove(project, entries[1].id()).unwrap()));
        assert_eq!(after, "## Web\n- same\n## Api\n- same\n");
    }

    #[test]
    fn an_entry_moves_to_another_section_as_it_is_written() {
        let text = "## Learnings\r\n\r\n* 2025-02-03: a\r\n  b\r\n\r\n## Decisions\r\n* c\r\n";
        let id = hash_of(Section::Learnings, "a b");
        let after = after_edits(text, |project| {
            assert!(replace(project, &id, "a b", Some(Section::Decisions)).unwrap().is_new);
        });
        assert_eq!(
            after,
            "## Learnings\r\n\r\n## Decisions\r\n* c\r\n* 2025-02-03: a\r\n  b\r\n"
        );
    }

    #[test]
    fn a_persons_own_heading_outlasts_its_last_entry() {
        let id = hash_of(Section::Decisions, "a");
        let after = after_edits("# T\n\n## Decision Log\n\n- a\n", |project| {
            drop(remove(project, &id).unwrap())
        });
        assert_eq!(after, "# T\n\n## Decision Log\n");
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
        fn adding_and_then_removing_leaves_every_byte(
            lines in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..8),
            newline in prop::sample::select(&["\n", "\r\n", "\r"][..]),
            bom in prop::sample::select(&["", "\u{feff}"][..]),
            section in prop::sample::select(&[Section::DoNotRepeat, Section::Learnings, Section::Other][..]),
            ending in prop::sample::select(&["", "\n"][..]),
        ) {
            let text = format!("{bom}{}{ending}", lines.join("\n")).replace('\n', newline);
            let after = after_edits(&text, |project| {
                let added = add(project, section, "Never use `ours`.", TODAY).unwrap();
                remove(project, added.entry.id()).unwrap();
            });
            prop_assert_eq!(after, text);
        }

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
            prop_assert_eq!(&added.entry.text, "Never use `ours`.");
            let _refusal_changes_nothing = remove(&project, &added.entry.hash);
            prop_assert!(holds_all());
        }
    }
}
