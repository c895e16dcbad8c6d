//! One ranked list for a name, some words, a path or a sentence.
//!
//! A query is tried as a path, then as the name of a definition, then as words. The first that finds anything stands.

mod hit;
mod name;
mod postings;
mod score;
mod words;

use anyhow::Result;

use super::index::Index;
use super::role::Role;
pub use hit::Hit;
use name::Name;
use score::Scorer;
use words::{CANDIDATES, Words};

const MOST_HITS: usize = 20;
const MOST_NAMESAKES: usize = 300;

pub fn find(index: &Index, query: &str) -> Result<Vec<Hit>> {
    let _one_snapshot = index.db.unchecked_transaction()?;
    let mut hits = unsorted_hits(index, query.trim().trim_end_matches("()"))?;
    hits.sort_by(Hit::best_first);
    hits.truncate(MOST_HITS);
    Ok(hits)
}

fn unsorted_hits(index: &Index, query: &str) -> Result<Vec<Hit>> {
    if query.contains(char::is_whitespace) {
        let name = Name::of_sentence(query);
        let namesakes = postings::files_defining(index, &name.joined)?;
        return by_words(index, query, &name, namesakes);
    }
    if query.contains(['/', '.']) {
        let hits = by_path(index, query)?;
        if !hits.is_empty() {
            return Ok(hits);
        }
    }
    let name = Name::of_word(query);
    let with_longer_names = postings::files_defining_a_name_that_starts(index, &name.joined)?;
    let hits = by_name(index, &name, &with_longer_names)?;
    if !hits.is_empty() {
        return Ok(hits);
    }
    by_words(index, query, &name, with_longer_names)
}

fn by_path(index: &Index, query: &str) -> Result<Vec<Hit>> {
    let part = query.trim_start_matches("./").to_lowercase();
    let entries = index.select(
        "id IN (SELECT id FROM files WHERE instr(lower(path), ?))
         ORDER BY length(path) LIMIT 200",
        [&part],
    )?;
    let mut hits = Vec::new();
    for entry in entries {
        let is_whole_name = format!("/{}", entry.path.to_lowercase()).ends_with(&format!("/{part}"));
        let for_whole_name = if is_whole_name { 1.0 } else { 0.0 };
        let share_of_path = part.len() as f64 / entry.path.len() as f64;
        let score = for_whole_name + Role::of(&entry.path).weight() + share_of_path;
        hits.push(Hit::of_file(entry, score));
    }
    Ok(hits)
}

/// Nothing unless a file defines this very name. Names that merely start so follow it.
fn by_name(index: &Index, name: &Name, with_longer_names: &[i64]) -> Result<Vec<Hit>> {
    // Reading the lists of the name's words would add only mentions.
    let scorer = Scorer {
        index,
        name,
        words: &Words::default(),
    };
    let namesakes = postings::files_defining(index, &name.joined)?;
    let mut hits = scorer.hits_in(namesakes.iter().copied().take(MOST_NAMESAKES))?;
    if !hits.is_empty() {
        let others = with_longer_names
            .iter()
            .copied()
            .filter(|file| !namesakes.contains(file));
        hits.extend(scorer.hits_in(others.take(CANDIDATES))?);
    }
    Ok(hits)
}

fn by_words(index: &Index, query: &str, name: &Name, found_by_name: Vec<i64>) -> Result<Vec<Hit>> {
    let words = Words::weigh(index, query)?;
    let mut files = words.candidates();
    files.extend(found_by_name.into_iter().take(CANDIDATES));
    Scorer {
        index,
        name,
        words: &words,
    }
    .hits_in(files)
}
