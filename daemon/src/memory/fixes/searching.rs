//! Full-text search of bugs, for a person or an agent who asks.

use anyhow::Result;
use rusqlite::Connection;

use crate::error::Error;
use crate::memory::buglog::Bug;

const MOST_WORDS: usize = 32;
const MOST_FOUND: u32 = 20;

/// The positions of the best matches. The query is only ever words, never FTS syntax.
pub fn search<'a>(bugs: impl Iterator<Item = &'a Bug>, query: &str) -> Result<Vec<usize>> {
    let expression = any_word_of(query)?;
    let db = index(bugs)?;
    let mut select = db.prepare("SELECT rowid FROM bugs WHERE bugs MATCH ? ORDER BY bm25(bugs, 2, 1) LIMIT ?")?;
    let mut positions = Vec::new();
    for position in select.query_map((expression, MOST_FOUND), |row| row.get::<_, u32>(0))? {
        positions.push(position? as usize);
    }
    Ok(positions)
}

fn any_word_of(query: &str) -> Result<String> {
    let words = query
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let mut terms = Vec::new();
    for word in words.take(MOST_WORDS) {
        let any_ending = if word.len() > 3 { "*" } else { "" };
        terms.push(format!("\"{word}\"{any_ending}"));
    }
    if terms.is_empty() {
        return Err(Error::usage("the query has no words").into());
    }
    Ok(terms.join(" OR "))
}

fn index<'a>(bugs: impl Iterator<Item = &'a Bug>) -> Result<Connection> {
    let db = Connection::open_in_memory()?;
    db.execute_batch(
        "CREATE VIRTUAL TABLE bugs USING fts5(error, rest, content = '', tokenize = 'porter unicode61');
         BEGIN",
    )?;
    let mut insert = db.prepare("INSERT INTO bugs (rowid, error, rest) VALUES (?, ?, ?)")?;
    for (position, bug) in (0u32..).zip(bugs) {
        let (files, tags) = (bug.files.join(" "), bug.tags.join(" "));
        let rest = [&*bug.id, &bug.fix, &bug.root_cause, &files, &tags].join(" ");
        insert.execute((position, &bug.error_message, rest))?;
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
}
