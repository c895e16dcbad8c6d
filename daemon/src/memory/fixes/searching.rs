//! Search of bugs, for a person or an agent who asks. It finds words in any form, and text inside words.

use anyhow::Result;
use rusqlite::Connection;

use super::words::is_unspaced;
use crate::error::Error;
use crate::memory::buglog::Bug;

const MOST_WORDS: usize = 32;
const MOST_FOUND: usize = 20;
/// Fewer ASCII letters are inside too many words.
const SHORTEST_INSIDE: usize = 3;
/// What a match is worth in the error, and in the rest of an entry.
const AS_A_WORD: [f64; 2] = [4.0, 2.5];
const INSIDE_A_WORD: [f64; 2] = [3.0, 1.5];

/// An entry's error, and the rest of it, in lower case.
type Texts = [String; 2];

/// The positions of the best matches. The query is only ever words, never FTS syntax.
pub fn search<'a>(bugs: impl Iterator<Item = &'a Bug>, query: &str) -> Result<Vec<usize>> {
    let terms = terms_of(query);
    if terms.is_empty() {
        return Err(Error::usage("the query has no words").into());
    }
    let texts: Vec<Texts> = bugs.map(texts_of).collect();
    let db = index(&texts)?;
    let mut scores = vec![0.0; texts.len()];
    for term in terms {
        let worths = worths_of(&term, &texts, &db)?;
        let holders = worths.iter().filter(|&&worth| worth > 0.0).count();
        let rarity = (1.0 + texts.len() as f64 / holders.max(1) as f64).ln();
        for (score, worth) in scores.iter_mut().zip(worths) {
            *score += worth * rarity;
        }
    }
    let mut found: Vec<usize> = (0..texts.len()).filter(|&at| scores[at] > 0.0).collect();
    // Of equal ones, the shortest error has the least else in it.
    found.sort_by_key(|&at| texts[at][0].len());
    found.sort_by(|&one, &other| scores[other].total_cmp(&scores[one]));
    found.truncate(MOST_FOUND);
    Ok(found)
}

/// Chinese and Japanese put no space before a Latin word either.
fn terms_of(query: &str) -> Vec<String> {
    let letters: Vec<char> = query.to_lowercase().chars().collect();
    let kind = |letter: &char| (letter.is_alphanumeric(), is_unspaced(*letter));
    let runs = letters.chunk_by(|one, next| kind(one) == kind(next));
    let words = runs.filter(|run| run[0].is_alphanumeric());
    words.take(MOST_WORDS).map(String::from_iter).collect()
}

fn texts_of(bug: &Bug) -> Texts {
    let (files, tags) = (bug.files.join(" "), bug.tags.join(" "));
    let rest = [&*bug.id, &bug.fix, &bug.root_cause, &files, &tags].join(" ");
    [bug.error_message.to_lowercase(), rest.to_lowercase()]
}

/// For each entry, what the term is worth in it.
fn worths_of(term: &str, texts: &[Texts], db: &Connection) -> Result<Vec<f64>> {
    let mut worths = vec![0.0; texts.len()];
    if term.len() >= SHORTEST_INSIDE {
        worths = worths_inside(texts, |text| text.contains(term));
    }
    if term.starts_with(is_unspaced) && worths.iter().all(|&worth| worth == 0.0) {
        worths = worths_inside(texts, |text| holds_most_pairs(text, term));
    }
    let any_ending = if term.len() > 3 { "*" } else { "" };
    let mut select = db.prepare_cached("SELECT rowid FROM bugs WHERE bugs MATCH ?")?;
    for (column, worth) in ["error", "rest"].into_iter().zip(AS_A_WORD) {
        let expression = format!("{column}: \"{term}\"{any_ending}");
        for position in select.query_map([expression], |row| row.get::<_, u32>(0))? {
            let best = &mut worths[position? as usize];
            *best = best.max(worth);
        }
    }
    Ok(worths)
}

fn worths_inside(texts: &[Texts], holds: impl Fn(&str) -> bool) -> Vec<f64> {
    let worth = |texts: &Texts| {
        texts
            .iter()
            .position(|text| holds(text))
            .map_or(0.0, |at| INSIDE_A_WORD[at])
    };
    texts.iter().map(worth).collect()
}

/// A run without spaces may be several words, which an entry has in another order or with others between.
fn holds_most_pairs(text: &str, run: &str) -> bool {
    let letters: Vec<char> = run.chars().collect();
    let pairs = letters.windows(2).map(String::from_iter);
    let held = pairs.filter(|pair| text.contains(pair)).count();
    held >= 2 && held * 2 >= letters.len() - 1
}

/// It knows the forms of English words, and letters without their accents.
fn index(texts: &[Texts]) -> Result<Connection> {
    let db = Connection::open_in_memory()?;
    db.execute_batch(
        "CREATE VIRTUAL TABLE bugs USING fts5(error, rest, content = '', tokenize = 'porter unicode61');
         BEGIN",
    )?;
    let mut insert = db.prepare("INSERT INTO bugs (rowid, error, rest) VALUES (?, ?, ?)")?;
    for (position, [error, rest]) in (0u32..).zip(texts) {
        insert.execute((position, error, rest))?;
    }
    drop(insert);
    Ok(db)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::buglog;

    #[test]
    fn a_match_in_the_error_comes_first_and_syntax_is_only_words() {
        let log =
            r#"[{"error": "a", "fix": "timeout"}, {"error": "b", "fix": "c"}, {"error": "timeouts", "fix": "d"}]"#;
        let bugs = buglog::parse(log).unwrap().bugs;
        assert_eq!(search(bugs.iter(), "\"timeout NOT (").unwrap(), [2, 0]);
        assert_eq!(
            search(bugs.iter(), "*").unwrap_err().to_string(),
            "the query has no words"
        );
    }

    #[test]
    fn text_is_found_inside_words_and_in_scripts_without_spaces() {
        let errors = [
            "高峰期数据库连接池被耗尽",
            "データベースへの接続がタイムアウトしました",
            "KeyError: 'payer'",
            "Error: no payer",
            "调用loadPayers时数据库被锁",
            "Conexão recusada",
        ];
        let bugs = errors.map(|error| Bug {
            error_message: error.to_owned(),
            ..Bug::default()
        });
        let cases: [(&str, &[usize]); 9] = [
            ("数据库连接池", &[0]),
            ("连接池耗尽", &[0]),
            ("锁", &[4]),
            ("接続", &[1]),
            ("タイムアウト", &[1]),
            ("Error", &[3, 2]),
            ("loadpayers失败", &[4]),
            ("conexao", &[5]),
            ("内存泄漏", &[]),
        ];
        for (query, expected) in cases {
            assert_eq!(search(bugs.iter(), query).unwrap(), expected, "{query}");
        }
    }
}
