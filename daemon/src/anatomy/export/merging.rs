//! Merging two branches' anatomy files. Only what people wrote can conflict.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result};

use super::conversion;
use super::document::{Document, Fields};
use super::line::Line;
use super::listing::{self, Listing, Row};
use super::markdown;
use crate::anatomy::describe;
use crate::text::merging::{Identity, Merged, Piece, Role, Versions, merge_pieces};
use crate::text::secrets;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Ours,
    Theirs,
}

/// The texts have plain newlines.
pub fn merge_markdown(texts: Versions<&str>) -> Merged {
    // A branch from before the migration meets one from after it.
    let is_listing = listing::is_listing(texts.ours) || listing::is_listing(texts.theirs);
    let mut listings = texts.map(|text| {
        if is_listing && !text.is_empty() && !listing::is_listing(text) {
            converted(text)
        } else {
            Listing::parse(text)
        }
    });
    take_our_header(&mut listings);
    settle_lines(&mut listings, is_listing);

    let texts = listings.as_ref().map(Listing::render);
    let pieces = Versions {
        base: pieces_of(&texts.base, &listings.base),
        ours: pieces_of(&texts.ours, &listings.ours),
        theirs: pieces_of(&texts.theirs, &listings.theirs),
    };
    let mut merged = merge_pieces(pieces.as_ref().map(Vec::as_slice));
    if merged.conflicts == 0 {
        merged.text = sorted(&merged.text);
    }
    merged
}

fn converted(full: &str) -> Listing {
    let mut document = Document::default();
    markdown::take_in(full, &mut document);
    conversion::listing_of(&document, |path, fields| {
        Some(Line {
            path: path.to_owned(),
            description: secrets::mask_quotation(fields.description()),
            is_generated: fields.description().is_empty() || describe::is_formula(fields.description()),
        })
    })
}

/// The full format's header holds a time and a count, in which any two branches differ.
fn take_our_header(listings: &mut Versions<Listing>) {
    let is_changing = |row: &Row| row.text.starts_with('>') && listing::is_header(&row.text);
    listings.base.rows.retain(|row| !is_changing(row));
    listings.theirs.rows.retain(|row| !is_changing(row));
}

/// Where both sides have changed a file's line and one has to give way, that side's change is undone.
fn settle_lines(listings: &mut Versions<Listing>, is_listing: bool) {
    let rows = listings.as_ref().map(rows_by_path);
    let changed_by_them = rows.base.keys().chain(rows.theirs.keys()).collect::<BTreeSet<_>>();
    for path in changed_by_them {
        let row = rows.as_ref().map(|rows| rows.get(path));
        if row.map(|row| row.map(|row| &row.text)).settle().is_some() {
            continue;
        }
        match winner(row.map(|row| row?.line.as_ref())) {
            Some(Side::Ours) => undo(&mut listings.theirs, &mut listings.base, path, row.theirs),
            Some(Side::Theirs) => undo(&mut listings.ours, &mut listings.base, path, row.ours),
            // With a line in the base, two additions show as the two edits that they are.
            None if row.base.is_none() && is_listing => listings.base.insert(Line {
                path: path.clone(),
                description: String::new(),
                is_generated: true,
            }),
            None => {}
        }
    }
}

fn rows_by_path(listing: &Listing) -> HashMap<String, Row> {
    let with_path = |row: &Row| Some((row.line.as_ref()?.path.clone(), row.clone()));
    listing.rows.iter().filter_map(with_path).collect()
}

/// `None` where both sides hold different words of a person, or one has removed those that the other has edited.
fn winner(lines: Versions<Option<&Line>>) -> Option<Side> {
    let description = lines.map(|line| line.map(|line| line.description.as_str()));
    let has_new_words = |line: Option<&Line>| {
        line.is_some_and(|line| !line.is_generated && Some(line.description.as_str()) != description.base)
    };
    match (has_new_words(lines.ours), has_new_words(lines.theirs)) {
        (true, true) => (description.ours == description.theirs).then_some(Side::Ours),
        (true, false) => lines.theirs.map(|_| Side::Ours),
        (false, true) => lines.ours.map(|_| Side::Theirs),
        (false, false) if lines.ours.is_none() => Some(Side::Ours),
        (false, false) if lines.theirs.is_none() || description.ours == description.base => Some(Side::Theirs),
        (false, false) => Some(Side::Ours),
    }
}

/// Makes the losing side agree with the base, so that only the winner has changed the line.
fn undo(loser: &mut Listing, base: &mut Listing, path: &str, losing_row: Option<&Row>) {
    let is_it = |row: &Row| row.line.as_ref().is_some_and(|line| line.path == path);
    match (base.rows.iter_mut().find(|row| is_it(row)), losing_row) {
        (Some(in_base), Some(losing_row)) => *in_base = losing_row.clone(),
        _ => loser.rows.retain(|row| !is_it(row)),
    }
}

fn pieces_of<'a>(text: &'a str, listing: &Listing) -> Vec<Piece<'a>> {
    let piece_of = |(text, row): (&'a str, &Row)| match &row.line {
        Some(line) => Piece {
            text,
            role: Role::Entry(Identity {
                wording: format!("{} {}", line.path, text.trim()),
                subject: Some(line.path.clone()),
                ..Identity::default()
            }),
        },
        None => Piece::of_line(text),
    };
    text.split_inclusive('\n').zip(&listing.rows).map(piece_of).collect()
}

/// Sorts each run of lines, in which the two sides' additions may have met.
fn sorted(text: &str) -> String {
    let mut listing = Listing::parse(text);
    let mut start = 0;
    while start < listing.rows.len() {
        let length = listing.rows[start..]
            .iter()
            .take_while(|row| row.line.is_some())
            .count();
        let next = listing.rows.get(start + length);
        let has_note = next.is_some_and(Row::is_note_on_a_line);
        let run = &mut listing.rows[start..start + length.saturating_sub(usize::from(has_note))];
        run.sort_by_cached_key(|row| row.line.as_ref().map(|line| line.path.clone()));
        start += length + 1;
    }
    listing.render()
}

/// It fails where people's words conflict, which git's own merge then shows.
pub fn merge_json(texts: Versions<&str>) -> Result<Merged> {
    let documents = texts.try_map(|text| match text.trim() {
        "" => Ok(Document::default()),
        text => serde_json::from_str::<Document>(text),
    })?;
    let documents = documents.as_ref();
    let mut merged = documents.ours.clone();
    merged.files = merge_maps(documents.map(|document| &document.files), merge_fields)?;
    merged.preamble = merge_notes(documents.map(|document| Some(&document.preamble)))?.unwrap_or_default();
    merged.raw_lines = merge_maps(documents.map(|document| &document.raw_lines), merge_notes)?;
    merged.meta.set("fileCount", merged.files.len());
    Ok(Merged {
        text: serde_json::to_string_pretty(&merged)? + "\n",
        ..Merged::default()
    })
}

fn merge_maps<T>(
    maps: Versions<&BTreeMap<String, T>>,
    merge: impl Fn(Versions<Option<&T>>) -> Result<Option<T>>,
) -> Result<BTreeMap<String, T>> {
    let mut merged = BTreeMap::new();
    for key in maps.ours.keys().chain(maps.theirs.keys()).collect::<BTreeSet<_>>() {
        if let Some(value) = merge(maps.map(|map| map.get(key)))? {
            merged.insert(key.clone(), value);
        }
    }
    Ok(merged)
}

fn merge_fields(entries: Versions<Option<&Fields>>) -> Result<Option<Fields>> {
    if let Some(settled) = entries.settle() {
        return Ok(settled.cloned());
    }
    let lines = entries.map(|fields| {
        fields.map(|fields| Line {
            path: String::new(),
            description: fields.description().to_owned(),
            // As the Markdown file sees it, so that both files come to the same words.
            is_generated: !fields.is_described_by_hand() && describe::is_formula(fields.description()),
        })
    });
    let side = winner(lines.as_ref().map(Option::as_ref)).context("both sides have changed a description")?;
    Ok(if side == Side::Ours {
        entries.ours
    } else {
        entries.theirs
    }
    .cloned())
}

fn merge_notes(notes: Versions<Option<&Vec<String>>>) -> Result<Option<Vec<String>>> {
    let texts = notes.map(|lines| String::from_iter(lines.into_iter().flatten().map(|line| format!("{line}\n"))));
    let pieces = texts.as_ref().map(|text| Vec::from_iter(Piece::all_of(text)));
    let merged = merge_pieces(pieces.as_ref().map(Vec::as_slice));
    anyhow::ensure!(merged.conflicts == 0, "both sides have changed a note");
    Ok((!merged.text.is_empty()).then(|| merged.text.lines().map(str::to_owned).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is `path description`; one that ends in `!` is a person's.
    fn listing(lines: &[&str]) -> String {
        let mut listing = Listing::new();
        for (path, description) in lines.iter().filter_map(|line| line.split_once(' ')) {
            listing.insert(Line {
                path: path.to_owned(),
                description: description.to_owned(),
                is_generated: !description.ends_with('!'),
            });
        }
        listing.render()
    }

    fn merged(base: &[&str], ours: &[&str], theirs: &[&str]) -> Merged {
        let texts = Versions { base, ours, theirs }.map(listing);
        merge_markdown(texts.as_ref().map(String::as_str))
    }

    #[test]
    fn additions_are_sorted_in_and_a_removal_holds_against_a_new_generated_description() {
        let merged = merged(
            &["a A", "z Z"],
            &["a A", "c C", "n One"],
            &["a A", "b B", "n Two", "z New"],
        );
        assert_eq!(merged.text, listing(&["a A", "b B", "c C", "n One"]));
    }

    #[test]
    fn a_persons_description_beats_a_generated_one_and_conflicts_with_anothers() {
        assert_eq!(merged(&["a A"], &["a New"], &["a Mine!"]).text, listing(&["a Mine!"]));
        assert_eq!(merged(&[], &["a New"], &["a Mine!"]).text, listing(&["a Mine!"]));
        for base in [&["a A"][..], &[]] {
            let merged = merged(base, &["a Ours!"], &["a Theirs!"]);
            assert!(
                merged
                    .text
                    .ends_with("ours\n- `a` — Ours!\n=======\n- `a` — Theirs!\n>>>>>>> theirs\n")
            );
        }
    }

    fn full(time: &str, lines: &str) -> String {
        format!("# anatomy.md\n\n> Auto-maintained by OpenWolf. Last scanned: {time}\n\n## src/\n\n{lines}")
    }

    #[test]
    fn sizes_and_times_of_the_full_format_do_not_conflict() {
        let base = full("1", "- `a` — Sums (~1 tok)\n");
        let ours = full("2", "- `a` — Sums (~2 tok)\n- `c` — C (~1 tok)\n");
        let theirs = full("3", "- `a` — Mine (~3 tok)\n- `b` — B (~1 tok)\n");
        let merged = merge_markdown(Versions { base, ours, theirs }.as_ref().map(String::as_str));
        let lines = "- `a` — Mine (~3 tok)\n- `b` — B (~1 tok)\n- `c` — C (~1 tok)\n";
        assert_eq!(merged.text, full("2", lines));
    }

    #[test]
    fn a_branch_from_before_the_migration_brings_its_words_into_the_listing() {
        let base = full("1", "- `a` — Sums (~1 tok)\n- `b` — B (~1 tok)\n");
        let ours = full("2", "- `a` — Mine! (~2 tok)\n- `b` — B (~5 tok)\n");
        let theirs = listing(&["src/a Sums", "src/b B"]);
        let merged = merge_markdown(Versions { base, ours, theirs }.as_ref().map(String::as_str));
        assert_eq!(merged.text, listing(&["src/a Mine!", "src/b B"]));
    }
}
