//! One ranked list for a name, some words, a path or a sentence.

use std::collections::HashSet;
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::index::{Entry, Index, Symbol};
use super::role::Role;
use super::terms;
use crate::syntax::Kind;

const MOST_HITS: usize = 20;
const MOST_WORDS: usize = 32;
/// How many files of each kind of candidate are opened and scored by their symbols.
const CANDIDATES: usize = 40;
const MOST_NAMESAKES: usize = 300;
const MOST_PREFIX_POSTINGS: i64 = 20_000;

/// Beside BM25, which is scaled so that a file full of every word would get 1.
const FOR_EXACT_NAME: f64 = 4.0;
const FOR_ALL_WORDS_IN_NAME: f64 = 1.0;
const FOR_SOME_WORDS_IN_NAME: f64 = 0.2;
const FOR_WORDS_IN_FILE_NAME: f64 = 0.2;
const FOR_NAME_IN_SENTENCE: f64 = 0.4;
const FOR_IMPORTANCE: f64 = 0.05;

/// Words that say how a task is put, not what it is about.
const FILLER: &str = "a an the of to in on for and or is are be it its as at by with from that this when if not no do does don t s into \
    than then so but we should can only also now more instead fix fixes fixed add adds added use using make allow support update \
    remove improve feat refactor chore bug issue where how what which";
const FILLER_WEIGHT: f64 = 0.25;

#[derive(Debug, Serialize, ts_rs::TS)]
pub struct Hit {
    pub path: String,
    pub start: i64,
    pub end: i64,
    /// A symbol's kind, or "file".
    pub kind: &'static str,
    pub name: String,
    /// An estimate.
    pub tokens: i64,
    /// A symbol's signature, or a file's description.
    pub detail: String,
    #[serde(skip)]
    pub entry: Entry,
    #[serde(skip)]
    pub score: f64,
}

struct Term {
    stem: Rc<str>,
    /// Its share of the query's whole weight.
    weight: f64,
    /// No word is spelt so, and it stands for those that start so.
    is_prefix: bool,
}

#[derive(Clone, Copy, Default)]
struct Evidence {
    text: f64,
    terms_in_names: usize,
}

struct Search<'a> {
    index: &'a Index,
    /// The query, or its last part if it reads `Type.member`.
    name: &'a str,
    owner: &'a str,
    joined: String,
    terms: Vec<Term>,
    evidence: HashMap<i64, Evidence>,
}

pub fn find(index: &Index, query: &str) -> Result<Vec<Hit>> {
    let _one_snapshot = index.db.unchecked_transaction()?;
    let query = query.trim().trim_end_matches("()");
    let is_one_word = !query.contains(char::is_whitespace);
    let (owner, name) = query
        .rsplit_once(['.', ':', '#'])
        .filter(|_| is_one_word)
        .unwrap_or(("", query));
    let owner = owner
        .trim_end_matches(':')
        .rsplit([':', '.'])
        .next()
        .unwrap_or_default();
    let mut search = Search {
        index,
        name,
        owner,
        joined: terms::joined(name),
        terms: Vec::new(),
        evidence: HashMap::default(),
    };

    let mut hits = if is_one_word && query.contains(['/', '.']) {
        by_path(index, query)?
    } else {
        Vec::new()
    };
    if hits.is_empty() {
        let namesakes = search.namesakes(&search.joined, false)?;
        if is_one_word {
            hits = search.score_files(namesakes.iter().copied().take(MOST_NAMESAKES))?;
            if !hits.is_empty() {
                // Names that merely start so follow. Reading the lists of its words would add only mentions.
                hits.extend(
                    search.score_files(
                        search
                            .namesakes(&search.joined, true)?
                            .into_iter()
                            .filter(|id| !namesakes.contains(id))
                            .take(CANDIDATES),
                    )?,
                );
            }
        }
        if hits.is_empty() {
            search.weigh_words(query)?;
            let partial = if is_one_word {
                search.namesakes(&search.joined, true)?
            } else {
                namesakes
            };
            hits = search.score_files(
                search
                    .candidates()
                    .into_iter()
                    .chain(partial.into_iter().take(CANDIDATES)),
            )?;
        }
    }
    hits.sort_by(|a, b| {
        b.score
            .total_cmp(&a.score)
            .then_with(|| (&a.path, a.start).cmp(&(&b.path, b.start)))
    });
    hits.truncate(MOST_HITS);
    Ok(hits)
}

fn by_path(index: &Index, query: &str) -> Result<Vec<Hit>> {
    let part = query.trim_start_matches("./").to_lowercase();
    let entries = index.select(
        "id IN (SELECT id FROM files WHERE instr(lower(path), ?)) ORDER BY length(path) LIMIT 200",
        [&part],
    )?;
    let hits = entries.into_iter().map(|entry| {
        let is_whole_name = format!("/{}", entry.path.to_lowercase()).ends_with(&format!("/{part}"));
        let score = f64::from(u8::from(is_whole_name))
            + Role::of(&entry.path).weight()
            + part.len() as f64 / entry.path.len() as f64;
        Hit::of_file(entry, score)
    });
    Ok(hits.collect())
}

impl Hit {
    fn of_file(entry: Entry, score: f64) -> Self {
        let name = entry.path.rsplit('/').next().unwrap_or_default().to_owned();
        let (path, detail) = (entry.path.clone(), entry.description.clone());
        Self {
            path,
            start: 1,
            end: entry.lines.max(1),
            kind: "file",
            name,
            tokens: entry.tokens,
            detail,
            entry,
            score,
        }
    }

    fn of_symbol(entry: &Entry, symbol: &Symbol, score: f64) -> Self {
        let Symbol { start, end, tokens, .. } = *symbol;
        let (path, detail) = (entry.path.clone(), symbol.signature.clone());
        Self {
            path,
            start,
            end,
            kind: symbol.kind.name(),
            name: symbol.qualified_name(),
            tokens,
            detail,
            entry: entry.clone(),
            score,
        }
    }
}

impl Search<'_> {
    /// Calls `each` with every token from `first` to `last`, and the file that has it.
    fn postings(&self, first: &str, last: &str, limit: i64, mut each: impl FnMut(&str, i64)) -> Result<()> {
        let mut statement = self
            .index
            .db
            .prepare_cached("SELECT term, doc FROM postings WHERE term >= ? AND term <= ? LIMIT ?")?;
        let mut rows = statement.query((first, last, limit))?;
        while let Some(row) = rows.next()? {
            each(row.get_ref(0)?.as_str()?, row.get(1)?);
        }
        Ok(())
    }

    /// The files that define this name, or are called so.
    fn namesakes(&self, joined: &str, or_longer: bool) -> Result<Vec<i64>> {
        let mut files = Vec::new();
        if joined.len() > if or_longer { 2 } else { 0 } {
            let (first, ending) = (format!("={joined}"), if or_longer { "\u{10ffff}" } else { "" });
            self.postings(&first, &format!("{first}{ending}"), MOST_PREFIX_POSTINGS, |_, file| {
                files.push(file)
            })?;
        }
        Ok(files)
    }

    fn weigh_words(&mut self, query: &str) -> Result<()> {
        let files = self.index.state()?.files.max(1) as f64;
        let rarity = |holders: usize| (1.0 + (files - holders as f64 + 0.5).max(0.5) / (holders as f64 + 0.5)).ln();
        let words: Vec<String> = terms::words(query).into_iter().take(MOST_WORDS).collect();
        for word in &words {
            let stem = terms::stem(word);
            if self.terms.iter().any(|term| term.stem == stem) {
                continue;
            }
            let mut holders: Vec<(i64, (f64, bool))> = Vec::new();
            self.postings(&format!("{stem}."), &format!("{stem}/"), -1, |token, file| {
                holders.push((file, terms::read_weight(token)))
            })?;
            let is_prefix = holders.is_empty() && word.len() > 2;
            if is_prefix {
                self.postings(
                    &stem,
                    &format!("{stem}\u{10ffff}"),
                    MOST_PREFIX_POSTINGS,
                    |token, file| holders.push((file, terms::read_weight(token))),
                )?;
                holders.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.0.total_cmp(&a.1.0)));
                holders.dedup_by_key(|holder| holder.0);
            }
            let is_filler = FILLER.split_ascii_whitespace().any(|filler| filler == word);
            let weight = rarity(holders.len())
                * if is_filler || holders.is_empty() {
                    FILLER_WEIGHT
                } else {
                    1.0
                };
            for (file, (strength, is_in_name)) in holders {
                let evidence = self.evidence.entry(file).or_default();
                evidence.text += weight * strength;
                evidence.terms_in_names += usize::from(is_in_name);
            }
            self.terms.push(Term {
                stem,
                weight,
                is_prefix,
            });
        }
        // A sentence may name a definition, as one identifier or as neighbouring words.
        let identifiers = query
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .map(terms::words)
            .filter(|parts| parts.len() > 3);
        let runs = [2, 3]
            .into_iter()
            .flat_map(|length| words.windows(length))
            .map(<[String]>::concat);
        for name in runs
            .chain(identifiers.take(MOST_WORDS).map(|parts| parts.concat()))
            .collect::<HashSet<_>>()
        {
            let definers = self.namesakes(&name, false)?;
            definers.iter().for_each(|file| {
                self.evidence.entry(*file).or_default().text += FOR_NAME_IN_SENTENCE * rarity(definers.len())
            });
        }
        let total: f64 = self.terms.iter().map(|term| term.weight).sum();
        self.terms.iter_mut().for_each(|term| term.weight /= total);
        self.evidence.values_mut().for_each(|evidence| evidence.text /= total);
        Ok(())
    }

    /// The best files by their text, and the best of those whose names hold every word.
    fn candidates(&self) -> Vec<i64> {
        let best = |least_in_names: usize| {
            let mut files: Vec<_> = self
                .evidence
                .iter()
                .filter(|(_, evidence)| evidence.terms_in_names >= least_in_names)
                .collect();
            if files.len() > CANDIDATES {
                files.select_nth_unstable_by(CANDIDATES, |a, b| b.1.text.total_cmp(&a.1.text).then(a.0.cmp(b.0)));
            }
            files.into_iter().take(CANDIDATES).map(|(file, _)| *file)
        };
        best(0).chain(best(self.terms.len())).collect()
    }

    /// The share of the query that a name holds, and the share of the name that the query holds.
    fn overlap(&self, name: &str) -> (f64, f64) {
        let lower = name.to_ascii_lowercase();
        if !self.terms.iter().any(|term| {
            lower.contains(
                term.stem
                    .get(..3)
                    .unwrap_or(&term.stem[..term.stem.ceil_char_boundary(1)]),
            )
        }) {
            return (0.0, 0.0);
        }
        let stems: Vec<Rc<str>> = terms::words(name).iter().map(|word| terms::stem(word)).collect();
        let held = self.terms.iter().filter(|term| {
            stems
                .iter()
                .any(|stem| *stem == term.stem || term.is_prefix && stem.starts_with(&*term.stem))
        });
        let (weight, count) = held.fold((0.0, 0.0), |(weight, count), term| (weight + term.weight, count + 1.0));
        (weight, count / stems.len().max(1) as f64)
    }

    /// How well a name answers the query.
    fn name_score(&self, name: &str) -> f64 {
        let mut letters = name
            .bytes()
            .filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
            .map(|byte| byte.to_ascii_lowercase());
        let starts_so = !self.joined.is_empty() && self.joined.bytes().all(|wanted| letters.next() == Some(wanted));
        match (starts_so.then(|| letters.count()), self.overlap(name)) {
            (Some(0), _) => FOR_EXACT_NAME * if name == self.name { 1.0 } else { 0.9 },
            (_, (share, precision)) if share > 0.999 => FOR_ALL_WORDS_IN_NAME * (1.0 + precision),
            (Some(more), _) => FOR_ALL_WORDS_IN_NAME * (1.0 + 1.0 / (1.0 + more as f64)),
            (None, (share, precision)) => FOR_SOME_WORDS_IN_NAME * share * precision.sqrt(),
        }
    }

    fn score_files(&self, files: impl Iterator<Item = i64>) -> Result<Vec<Hit>> {
        let mut hits = Vec::new();
        for id in files.collect::<HashSet<_>>() {
            let Some(entry) = self.index.entry_by_id(id)? else {
                continue;
            };
            let (role, file_name) = (Role::of(&entry.path).weight(), terms::file_stem(&entry.path));
            let (share, precision) = self.overlap(file_name);
            let text = self.evidence.get(&id).map_or(0.0, |evidence| evidence.text);
            let base = (text + role * FOR_WORDS_IN_FILE_NAME * share * precision)
                * (1.0 + FOR_IMPORTANCE * entry.importance)
                + 0.001 * entry.importance;
            // Wherever it is defined, a name beats any other match; among namesakes, source comes first.
            let weighted = |score: f64| {
                if score > FOR_EXACT_NAME * 0.6 {
                    score + role
                } else {
                    score * role
                }
            };

            let symbols = self.index.symbols(&entry)?;
            let mut scored: Vec<(f64, &Symbol)> = symbols
                .iter()
                .map(|symbol| (self.symbol_score(symbol), symbol))
                .filter(|(score, _)| *score > 0.0)
                .collect();
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            let strong = scored
                .iter()
                .take(3)
                .take_while(|(score, _)| *score >= FOR_ALL_WORDS_IN_NAME * 0.7)
                .count();
            let own_score = 0.7 * self.name_score(file_name);
            match scored.first() {
                Some(&(best, _)) if best >= own_score && (strong > 0 || best >= 0.25 * FOR_SOME_WORDS_IN_NAME) => {
                    hits.extend(
                        scored[..strong.max(1)]
                            .iter()
                            .map(|(score, symbol)| Hit::of_symbol(&entry, symbol, base + weighted(*score))),
                    );
                }
                best => hits.push(Hit::of_file(
                    entry,
                    base + weighted(own_score.max(best.map_or(0.0, |best| best.0))),
                )),
            }
        }
        Ok(hits)
    }

    fn symbol_score(&self, symbol: &Symbol) -> f64 {
        let kind = match symbol.kind {
            Kind::Impl | Kind::Field => 0.8,
            Kind::Const | Kind::Module => 0.92,
            _ if symbol.is_local => 0.98,
            Kind::Method => 0.99,
            _ => 1.0,
        };
        let owner = if !self.owner.is_empty() && symbol.owner.eq_ignore_ascii_case(self.owner) {
            1.5
        } else {
            1.0
        };
        self.name_score(&symbol.name) * kind * owner
    }
}
