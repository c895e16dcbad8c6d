//! One ranked list for a name, some words, a path or a sentence.
//!
//! A query is tried as a path, then as the name of a definition, then as words. The first that finds anything stands.

mod hit;
mod name;
mod narrow;
mod parameters;
mod postings;
mod score;
mod sentence;
mod shortlist;
mod words;

use std::collections::hash_map::Entry as Slot;
use std::path::Path;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::index::Index;
use super::namesakes;
use super::role::Role;
use hit::Basis;
pub use hit::Hit;
use name::Name;
use score::Scorer;
use shortlist::shortlist;
use words::{CANDIDATES, Words};

const MOST_HITS: usize = 20;
/// Beside definitions of the same name.
const MOST_PARAMETERS: usize = 3;
/// Below a file of that whole name, such as `config.json`, and above a path that merely holds it.
const FOR_QUALIFIED_NAME: f64 = 1.0;

pub struct Findings {
    /// The best first.
    pub hits: Vec<Hit>,
    /// The query reads as a name, and no definition, parameter or file has it.
    pub is_unknown_name: bool,
    /// How many have the name, among the hits or not.
    pub namesakes: usize,
}

struct Ranking {
    /// The best first.
    hits: Vec<Hit>,
    /// The query's words, if they had to be weighed.
    words: Option<Words>,
    /// How many more have the name, in files that could not be among the best.
    passed_over: usize,
}

/// Where words find a file, it is read to choose among its definitions.
pub fn find(index: &Index, root: &Path, query: &str) -> Result<Findings> {
    let _one_snapshot = index.db.unchecked_transaction()?;
    let Ranking {
        mut hits,
        words,
        passed_over,
    } = rank(index, query)?;
    let is_one_word = !query.trim().contains(char::is_whitespace);
    let namesakes = passed_over + hits.iter().filter(|hit| hit.has_the_name()).count();
    let is_path = hits.iter().any(|hit| hit.basis == Basis::Path);
    match words {
        Some(words) => {
            hits = sentence::narrowed(index, root, &words, hits)?;
            hits.sort_by(Hit::best_first);
        }
        None => thin_out_parameters(&mut hits),
    }
    hits.truncate(MOST_HITS);
    give_ids(index, &mut hits)?;
    Ok(Findings {
        hits,
        is_unknown_name: is_one_word && namesakes == 0 && !is_path,
        namesakes: if is_one_word { namesakes } else { 0 },
    })
}

/// The path of each of the best hits, from the index alone.
pub fn paths(index: &Index, query: &str) -> Result<Vec<String>> {
    let _one_snapshot = index.db.unchecked_transaction()?;
    let hits = rank(index, query)?.hits;
    Ok(hits.into_iter().take(MOST_HITS).map(|hit| hit.path).collect())
}

fn rank(index: &Index, query: &str) -> Result<Ranking> {
    let mut ranking = unsorted_hits(index, query.trim().trim_end_matches("()"))?;
    ranking.hits.sort_by(Hit::best_first);
    Ok(ranking)
}

fn unsorted_hits(index: &Index, query: &str) -> Result<Ranking> {
    if query.contains(char::is_whitespace) {
        let name = Name::of_sentence(query);
        let namesakes = postings::files_defining(index, &name.joined)?;
        return by_words(index, query, &name, namesakes);
    }
    let name = Name::of_word(query);
    let mut hits = Vec::new();
    if query.contains(['/', '.']) {
        hits = by_path(index, query)?;
    }
    if !name.owner.is_empty() {
        hits.extend(by_qualified_name(index, query)?);
    }
    if !hits.is_empty() {
        return Ok(Ranking {
            hits,
            words: None,
            passed_over: 0,
        });
    }
    let with_longer_names = postings::files_defining_a_name_that_starts(index, &name.joined)?;
    let ranking = by_name(index, &name, &with_longer_names)?;
    if !ranking.hits.is_empty() {
        return Ok(ranking);
    }
    by_words(index, query, &name, with_longer_names)
}

fn thin_out_parameters(hits: &mut Vec<Hit>) {
    if hits.iter().any(|hit| hit.has_the_name() && !hit.is_parameter()) {
        let mut parameters = 0;
        hits.retain(|hit| {
            parameters += usize::from(hit.is_parameter());
            !hit.is_parameter() || parameters <= MOST_PARAMETERS
        });
    }
}

fn give_ids(index: &Index, hits: &mut [Hit]) -> Result<()> {
    let mut by_file = HashMap::default();
    for hit in hits {
        let Some(position) = hit.position else {
            continue;
        };
        let symbols = match by_file.entry(hit.entry.id) {
            Slot::Occupied(known) => known.into_mut(),
            Slot::Vacant(slot) => slot.insert(index.symbols(&hit.entry)?),
        };
        hit.id = symbols.get(position).map(|symbol| symbol.id.clone());
    }
    Ok(())
}

fn by_path(index: &Index, query: &str) -> Result<Vec<Hit>> {
    let part = query.trim_start_matches("./").to_lowercase();
    let entries = index.select(
        "id IN (SELECT id FROM files WHERE instr(lower(path), ?1))
         ORDER BY substr('/' || lower(path), -length(?1) - 1) != '/' || ?1, length(path) LIMIT 200",
        [&part],
    )?;
    let mut hits = Vec::new();
    for entry in entries {
        let is_whole_name = format!("/{}", entry.path.to_lowercase()).ends_with(&format!("/{part}"));
        let for_whole_name = if is_whole_name { 1.0 } else { 0.0 };
        let share_of_path = part.len() as f64 / entry.path.len() as f64;
        let score = for_whole_name + Role::of(&entry.path).weight() + share_of_path;
        hits.push(Hit::of_file(entry, score, Basis::Path));
    }
    Ok(hits)
}

/// What `show` would take the name to mean.
fn by_qualified_name(index: &Index, query: &str) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for found in namesakes::in_index(index, &namesakes::Name::new(query))? {
        if let Some(entry) = index.entry_by_id(found.file)? {
            let score = FOR_QUALIFIED_NAME + Role::of(&entry.path).weight();
            hits.push(Hit::of_symbol(
                &entry,
                found.position,
                &found.symbol,
                score,
                Basis::Name,
            ));
        }
    }
    Ok(hits)
}

/// Nothing unless a definition, a parameter or a file has this very name. Names that merely start so follow it.
fn by_name(index: &Index, name: &Name, with_longer_names: &[i64]) -> Result<Ranking> {
    // Reading the lists of the name's words would add only mentions.
    let scorer = Scorer {
        index,
        name,
        words: &Words::default(),
    };
    let definers = postings::files_defining(index, &name.joined)?;
    let namesakes: HashSet<i64> = definers.iter().copied().collect();
    let best = shortlist(index, definers, |file| Some(scorer.rate(file)))?;
    let (of_parameters, more_parameters) = parameters::hits(index, name)?;
    let mut hits = scorer.hits_in(best.files)?;
    hits.extend(of_parameters);
    if !hits.is_empty() {
        let others = with_longer_names
            .iter()
            .copied()
            .filter(|file| !namesakes.contains(file));
        hits.extend(scorer.hits_in(others.take(CANDIDATES))?);
    }
    Ok(Ranking {
        hits,
        words: None,
        passed_over: best.passed_over + more_parameters,
    })
}

fn by_words(index: &Index, query: &str, name: &Name, found_by_name: Vec<i64>) -> Result<Ranking> {
    let words = Words::weigh(index, query)?;
    let mut files = words.candidates();
    files.extend(found_by_name.into_iter().take(CANDIDATES));
    let scorer = Scorer {
        index,
        name,
        words: &words,
    };
    Ok(Ranking {
        hits: scorer.hits_in(files)?,
        words: Some(words),
        passed_over: 0,
    })
}
