//! Turning the files that some words found into definitions with their lines.

use std::path::Path;

use anyhow::Result;

use super::hit::{Basis, Hit};
use super::narrow::{self, Chosen};
use super::words::Words;
use crate::anatomy::current::Content;
use crate::anatomy::index::{Entry, Index};
use crate::anatomy::outline;
use crate::error::OrWarn;

/// Each is read, so this bounds the time.
const MOST_FILES: usize = 12;
/// How many definitions each of the first files may give. Later files give one.
const DEFINITIONS_BY_PLACE: [usize; 5] = [4, 3, 2, 2, 2];
/// A further definition of a file needs this share of its best one's score.
const LEAST_SHARE: f64 = 0.5;
/// How far it falls behind that one, at a share of nothing.
const FALL: f64 = 0.5;
/// In tokens. Of anything larger, a hit is only the lines that hold the words.
const LARGEST_WHOLE_FILE: i64 = 200;
const LARGEST_DEFINITION: i64 = 800;
const LARGEST_FUNCTION: i64 = 2000;

/// `hits` come best first. The order in which files first appear does not change.
pub fn narrowed(index: &Index, root: &Path, words: &Words, hits: Vec<Hit>) -> Result<Vec<Hit>> {
    let mut files: Vec<i64> = Vec::new();
    let mut narrowed = Vec::new();
    for hit in hits {
        let is_new = !files.contains(&hit.entry.id);
        if is_new && files.len() == MOST_FILES {
            continue;
        }
        let most = DEFINITIONS_BY_PLACE.get(files.len()).copied().unwrap_or(1);
        if is_new {
            files.push(hit.entry.id);
        }
        if hit.basis != Basis::Words && hit.position.is_some() {
            narrowed.push(hit);
        } else if is_new {
            narrowed.extend(definitions_in(index, root, words, hit, most)?);
        }
    }
    Ok(narrowed)
}

fn definitions_in(index: &Index, root: &Path, words: &Words, file: Hit, most: usize) -> Result<Vec<Hit>> {
    let symbols = index.symbols(&file.entry)?;
    if symbols.is_empty() && (file.tokens <= LARGEST_WHOLE_FILE || file.basis != Basis::Words) {
        return Ok(vec![file]);
    }
    let text = indexed_text(root, &file.entry);
    let mut chosen = narrow::definitions(words, &text, &symbols, most);
    chosen.retain(|one| one.share >= LEAST_SHARE);
    if chosen.is_empty() {
        if let Some(lines) = narrow::passage(words, &text, |_| true) {
            return Ok(vec![file.cut_to(&text, lines)]);
        }
        if symbols.is_empty() {
            return Ok(vec![file]);
        }
        // The words are only in its path, so its main definition stands for it.
        let main = outline::largest(&symbols, 1).pop();
        let position = symbols.iter().position(|symbol| Some(symbol) == main).unwrap_or(0);
        chosen.push(Chosen { position, share: 1.0 });
    }
    let hit = |Chosen { position, share }| {
        let score = file.score * (1.0 - FALL * (1.0 - share));
        let symbol = &symbols[position];
        let whole = Hit::of_symbol(&file.entry, position, symbol, score, Basis::Words);
        let largest = if symbol.kind.is_callable() {
            LARGEST_FUNCTION
        } else {
            LARGEST_DEFINITION
        };
        if symbol.tokens <= largest || text.is_empty() {
            return whole;
        }
        let heading = symbol.line as usize..=symbol.line as usize;
        whole.cut_to(
            &text,
            narrow::passage_in(words, &text, &symbols, position).unwrap_or(heading),
        )
    };
    Ok(chosen.into_iter().map(hit).collect())
}

/// Empty if the file has changed, since its symbols' lines would not fit. Their names still count.
fn indexed_text(root: &Path, entry: &Entry) -> String {
    // A file that is too large to be indexed has no lines.
    if entry.lines == 0 {
        return String::new();
    }
    match Content::read(root, &entry.path).or_warn("cannot look into a file that was found") {
        Some(Some(content)) if content.is_indexed_as(entry) => content.text,
        _ => String::new(),
    }
}
