//! Merging two branches' `cerebrum.md`, entry by entry.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::markup::indent_of;
use super::parsing::parse;
use crate::text::merging::{Identity, Merged, Piece, Role, Versions, merge_pieces};
use crate::text::{self, regex};

/// The texts have plain newlines, and end with one.
pub fn merge(texts: Versions<&str>) -> Result<Merged> {
    let texts = with_one_date(texts);
    let texts = texts.as_ref().map(String::as_str);
    let pieces = texts.map(pieces_of);
    let merged = merge_pieces(pieces.as_ref().map(Vec::as_slice));
    if merged.conflicts == 0 {
        // Markdown can join a plain paragraph to what is put beside it.
        let is_whole = wordings_due(texts).is_subset(&wordings(&merged.text));
        ensure!(is_whole, "an entry would not read back as it was written");
    }
    Ok(merged)
}

/// OpenWolf's agents raise the date at the file's top with each entry. Where both sides have, the later stands.
fn with_one_date(texts: Versions<&str>) -> Versions<String> {
    let date_line = regex!(r"(?mi)^[>*_ ]*last updated[:*_ ]*[0-9][0-9T:.Z/ -]*[*_]*$");
    let lines = texts.map(|text| date_line.find(text).map(|line| line.as_str()));
    match lines.ours.max(lines.theirs).filter(|_| lines.settle().is_none()) {
        Some(later) => texts.map(|text| date_line.replace(text, later).into_owned()),
        None => texts.map(str::to_owned),
    }
}

fn pieces_of(text: &str) -> Vec<Piece<'_>> {
    let lines_of = |bytes: std::ops::Range<usize>| Piece::all_of(&text[bytes]);
    let mut pieces = Vec::new();
    let mut taken = 0;
    for entry in parse(text).entries {
        if entry.bytes.start < taken {
            continue;
        }
        pieces.extend(lines_of(taken..entry.bytes.start));
        taken = entry.bytes.end;
        let text = &text[entry.bytes];
        let label = label_above(&pieces, indent_of(text));
        pieces.push(Piece {
            text,
            role: Role::Entry(Identity {
                wording: entry.text,
                group: format!("{} {}", entry.section.heading(), text::letters(label)),
                subject: None,
                date: entry.date,
            }),
        });
    }
    pieces.extend(lines_of(taken..text.len()));
    pieces
}

/// The heading, or the list item such as `- Frontend:`, that the next entry belongs to.
fn label_above<'a>(pieces: &[Piece<'a>], indent: usize) -> &'a str {
    let is_label = |piece: &&Piece| match piece.role {
        Role::Heading => true,
        Role::Other => indent_of(piece.text) < indent,
        Role::Blank | Role::Entry(_) => false,
    };
    pieces.iter().rfind(is_label).map_or("", |piece| piece.text)
}

fn wordings(text: &str) -> HashSet<String> {
    parse(text).entries.into_iter().map(|entry| entry.text).collect()
}

/// Those that both sides hold, or that one has added.
fn wordings_due(texts: Versions<&str>) -> HashSet<String> {
    let Versions { base, ours, theirs } = texts.map(wordings);
    let added = &(&ours | &theirs) - &base;
    &(&ours & &theirs) | &added
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const HEAD: &str = "## Do-Not-Repeat\n\n";

    fn merged(base: &str, ours: &str, theirs: &str) -> Merged {
        let texts = Versions { base, ours, theirs }.map(|list| format!("{HEAD}{list}"));
        let mut merged = merge(texts.as_ref().map(String::as_str)).unwrap();
        merged.text = merged.text.replacen(HEAD, "", 1);
        merged
    }

    #[test]
    fn additions_at_one_place_are_all_kept_and_one_made_on_both_sides_stands_once() {
        let ours = "- One\n- [2026-01-01] Both\n- Ours\n";
        let theirs = "- [2026-01-02] Both\n- One\n- Theirs\n";
        assert_eq!(merged("- One\n", ours, theirs).text, format!("{ours}- Theirs\n"));
    }

    #[test]
    fn a_removed_entry_stays_away_beside_an_addition_and_after_a_move() {
        let base = "- Never use `a`\n- Never use `b`\n- Never use `c`\n";
        let without_a = "- Never use `b`\n- Never use `c`\n";
        let displaced = "- Never use `d`\n- Never use `b`\n- Never use `c`\n";
        assert_eq!(merged(base, without_a, displaced).text, displaced);
        let moved = "- Never use `b`\n- Never use `c`\n- Never use `a`\n";
        assert_eq!(merged(base, moved, without_a).text, without_a);
    }

    #[test]
    fn only_two_changes_to_one_entry_conflict() {
        let base = "- Indent with tabs\n- Never use `eval`\n";
        let ours = "- Indent with tabs\n- Never use `eval` here\n- New\n";
        let neighbour = merged(base, ours, "- Indent with two tabs\n- Never use `eval`\n");
        assert_eq!(
            neighbour.text,
            "- Indent with two tabs\n- Never use `eval` here\n- New\n"
        );
        assert_eq!(
            merged(base, ours, "- Indent with tabs\n- Avoid `eval`\n").text,
            "- Indent with tabs\n<<<<<<< ours\n- Never use `eval` here\n=======\n- Avoid `eval`\n>>>>>>> theirs\n- New\n"
        );
        assert_eq!(merged(base, ours, "- Indent with tabs\n").conflicts, 1);
        assert_eq!(merged("- Tabs\n", "- Spaces\n", "- As gofmt does\n").conflicts, 1);
    }

    #[test]
    fn two_edits_on_different_lines_of_one_entry_conflict() {
        let base = "- Never use `eval`,\n  since it is slow.\n";
        let (ours, theirs) = (base.replace("Never", "Rarely"), base.replace("slow", "unsafe"));
        assert_eq!(merged(base, &ours, &theirs).conflicts, 1);
    }

    #[test]
    fn a_new_bullet_gives_way_to_an_edit() {
        let merged = merged("- Use tabs\n", "* Use tabs\n", "- Use wide tabs\n");
        assert_eq!(merged.text, "- Use wide tabs\n");
    }

    #[test]
    fn each_addition_stays_in_its_section() {
        let ours = "- a\n\n## Decisions\n\n- b\n";
        let theirs = "- a\n- c\n\n## Decisions\n\n- d\n";
        assert_eq!(
            merged("- a\n", ours, theirs).text,
            "- a\n- c\n\n## Decisions\n\n- b\n- d\n"
        );
        let without_section = merged(ours, "- a\n", &format!("{ours}- d\n"));
        assert_eq!(without_section.text, "- a\n## Decisions\n- d\n");
    }

    #[test]
    fn added_subsections_and_children_keep_their_parents() {
        let [ours, theirs] = ["Postgres", "Redis"].map(|name| format!("### {name}\n#### Why\n```\n# a\n{name}\n```\n"));
        assert_eq!(merged("", &ours, &theirs).text, ours + &theirs);
        let base = "- Web:\n  - No tabs\n";
        let (ours, theirs) = (format!("{base}- API:\n  - No XML\n"), format!("{base}  - No jQuery\n"));
        assert_eq!(
            merged(base, &ours, &theirs).text,
            format!("{theirs}- API:\n  - No XML\n")
        );
    }

    #[test]
    fn the_same_words_under_two_labels_are_two_entries() {
        for base in ["", "- Web:\n  - No floats\n"] {
            let [ours, theirs] = ["Billing", "Search"].map(|name| format!("- {name}:\n  - No floats\n"));
            let merged = merged(base, &format!("{base}{ours}"), &format!("{base}{theirs}"));
            assert_eq!(merged.text, format!("{base}{ours}{theirs}"));
        }
    }

    #[test]
    fn a_swap_brings_back_no_removed_rule_and_two_moves_double_none() {
        let swapped = merged("- One\n- Two\n- Three\n", "- Three\n- Two\n- One\n", "- One\n- Two\n");
        assert_eq!(swapped.text, "- Two\n- One\n");
        let moved = merged("- One\n", "## Decisions\n- One\n", "## Learnings\n- One\n");
        assert_eq!(moved.text.matches("One").count(), 1);
    }

    #[test]
    fn two_rewritings_conflict_beside_an_addition_and_two_dates_do_not() {
        assert_eq!(
            merged("- Tabs\n", "- Four spaces\n- No XML\n", "- Two blanks\n").conflicts,
            1
        );
        let [base, ours, theirs] = [1, 3, 2].map(|day| format!("> Last updated: 2026-01-0{day}\n"));
        assert_eq!(merged(&base, &ours, &theirs).text, ours);
    }

    /// Takes out some of the base's rules, and adds its own at any place.
    fn side(name: char, removed: &[bool], places: &[usize]) -> Vec<String> {
        let mut lines: Vec<String> = (0..removed.len())
            .filter(|&number| !removed[number])
            .map(|number| format!("- [2026-01-01] Never use `base{number}`.\n"))
            .collect();
        for (number, place) in places.iter().enumerate() {
            let line = format!("- [2026-01-02] Never use `{name}{number}`.\n");
            lines.insert(place % (lines.len() + 1), line);
        }
        lines
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 300, ..Default::default() })]

        #[test]
        fn any_removals_and_additions_merge_to_each_entry_once(
            removed in any::<[[bool; 5]; 2]>(),
            our_places in prop::collection::vec(0..9usize, 0..4),
            their_places in prop::collection::vec(0..9usize, 0..4),
        ) {
            let base = side('x', &[false; 5], &[]);
            let (ours, theirs) = (side('o', &removed[0], &our_places), side('t', &removed[1], &their_places));
            let is_due = |line: &&String| !base.contains(line) || (ours.contains(line) && theirs.contains(line));
            let due: std::collections::BTreeSet<&String> = ours.iter().chain(&theirs).filter(is_due).collect();

            let text = merged(&base.concat(), &ours.concat(), &theirs.concat()).text;
            let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
            lines.sort_unstable();
            prop_assert_eq!(lines, Vec::from_iter(due));
        }
    }
}
