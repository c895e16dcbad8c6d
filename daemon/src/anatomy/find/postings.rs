//! Reading which files have a token. `terms` says how tokens are spelt.

use std::ops::RangeInclusive;

use anyhow::Result;

use crate::anatomy::index::Index;
use crate::anatomy::terms::{self, Presence};

const MOST_PREFIX_POSTINGS: i64 = 20_000;
const NO_LIMIT: i64 = -1;
/// A shorter prefix would take in too much of the index to mean anything.
pub const SHORTEST_PREFIX: usize = 3;

pub struct Holder {
    pub file: i64,
    pub presence: Presence,
}

/// The files that define this name, or are called so.
pub fn files_defining(index: &Index, joined: &str) -> Result<Vec<i64>> {
    if joined.is_empty() {
        return Ok(Vec::new());
    }
    let token = format!("={joined}");
    read(index, token.clone()..=token, NO_LIMIT, |_, file| file)
}

pub fn files_with_parameter(index: &Index, joined: &str) -> Result<Vec<i64>> {
    if joined.is_empty() {
        return Ok(Vec::new());
    }
    let token = format!("=.{joined}");
    read(index, token.clone()..=token, NO_LIMIT, |_, file| file)
}

pub fn files_defining_a_name_that_starts(index: &Index, joined: &str) -> Result<Vec<i64>> {
    if joined.len() < SHORTEST_PREFIX {
        return Ok(Vec::new());
    }
    read(
        index,
        starting_with(&format!("={joined}")),
        MOST_PREFIX_POSTINGS,
        |_, file| file,
    )
}

pub fn holders_of(index: &Index, stem: &str) -> Result<Vec<Holder>> {
    read(index, starting_with(&format!("{stem}.")), NO_LIMIT, holder)
}

/// Each file once, with the strongest of its stems that start so.
pub fn holders_of_prefix(index: &Index, prefix: &str) -> Result<Vec<Holder>> {
    let mut holders = read(index, starting_with(prefix), MOST_PREFIX_POSTINGS, holder)?;
    holders.sort_by(|a, b| {
        a.file
            .cmp(&b.file)
            .then(b.presence.strength.total_cmp(&a.presence.strength))
    });
    holders.dedup_by_key(|holder| holder.file);
    Ok(holders)
}

fn holder(token: &str, file: i64) -> Holder {
    Holder {
        file,
        presence: terms::presence_in(token),
    }
}

fn starting_with(prefix: &str) -> RangeInclusive<String> {
    prefix.to_owned()..=format!("{prefix}{}", char::MAX)
}

/// `make` gets each token in the range, and a file that has it.
fn read<T>(index: &Index, tokens: RangeInclusive<String>, limit: i64, make: impl Fn(&str, i64) -> T) -> Result<Vec<T>> {
    let mut select = index
        .db
        .prepare_cached("SELECT term, doc FROM postings WHERE term >= ? AND term <= ? LIMIT ?")?;
    let mut rows = select.query((tokens.start(), tokens.end(), limit))?;
    let mut postings = Vec::new();
    while let Some(row) = rows.next()? {
        postings.push(make(row.get_ref(0)?.as_str()?, row.get(1)?));
    }
    Ok(postings)
}
