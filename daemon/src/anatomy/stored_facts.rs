//! A file's facts as the index stores them, beside a digest of the names that they mention.
//!
//! A digest is two bytes a name. Going through all of them takes a few milliseconds, and spares every scan the cost
//! of an inverted index.

use anyhow::Result;

use super::index::{Index, Symbol};
use crate::syntax::facts::{Facts, Term};

type NameHash = [u8; 2];

pub fn encode(facts: &Facts) -> Vec<u8> {
    postcard::to_allocvec(facts).expect("facts are plain data")
}

/// The hashes of the names, in order. Where case does not count, each name is there in lower case too.
pub fn digest(facts: &Facts, ignores_case: bool) -> Vec<u8> {
    let mut hashes: Vec<NameHash> = facts.names.iter().map(|(_, name)| hash(name)).collect();
    if ignores_case {
        hashes.extend(facts.names.iter().map(|(_, name)| hash(&name.to_ascii_lowercase())));
    }
    for term in &facts.terms {
        if let Term::Module(written) = term {
            hashes.push(hash(module_stem(facts.names.get(*written))));
        }
    }
    hashes.sort_unstable_by_key(|hash| u16::from_be_bytes(*hash));
    hashes.dedup();
    hashes.into_flattened()
}

/// `button` for `../ui/button.js`, `./button/index` and `ui/button/index.ts`. An import of a default export names only
/// this of it. It is `.` where the import says no more than that it is a folder nearby.
pub fn module_stem(path: &str) -> &str {
    for part in path.rsplit('/') {
        let stem = part.split_once('.').map_or(part, |(stem, _)| stem);
        if !matches!(stem, "" | "index") {
            return stem;
        }
    }
    "."
}

/// FNV-1a. It is stored, so it must be the same in every build.
fn hash(name: &str) -> NameHash {
    let mut hash: u32 = 0x811c_9dc5;
    for byte in name.bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    }
    ((hash ^ (hash >> 16)) as u16).to_be_bytes()
}

impl Index {
    /// With the file's symbols, which they refer to by position. Those lack their ids.
    pub(super) fn facts(&self, file: i64, path: &str) -> Result<(Vec<Symbol>, Facts)> {
        let mut select = self
            .db
            .prepare_cached("SELECT symbols, facts FROM outlines WHERE file = ?")?;
        let mut rows = select.query([file])?;
        let Some(row) = rows.next()? else {
            return Ok(Default::default());
        };
        let symbols = Symbol::decode_without_ids(path, row.get_ref(0)?.as_str()?);
        Ok((symbols, postcard::from_bytes(row.get_ref(1)?.as_blob()?)?))
    }

    /// Every file that mentions one of the names, and a few that do not.
    pub(super) fn files_mentioning<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<Vec<i64>> {
        let wanted: Vec<NameHash> = names.map(hash).collect();
        let mut select = self.db.prepare_cached("SELECT file, mentions FROM mentions")?;
        let mut rows = select.query([])?;
        let mut files = Vec::new();
        while let Some(row) = rows.next()? {
            let (digest, _) = row.get_ref(1)?.as_blob()?.as_chunks::<2>();
            if wanted.iter().any(|name| digest.binary_search(name).is_ok()) {
                files.push(row.get(0)?);
            }
        }
        Ok(files)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_and_the_file_that_it_means_have_one_stem() {
        for path in [
            "../ui/button.js",
            "./button/index",
            "ui/button/index.ts",
            "@/button/",
            "button.d.ts",
        ] {
            assert_eq!(module_stem(path), "button", "{path}");
        }
        for path in [".", "../..", "./index.js"] {
            assert_eq!(module_stem(path), ".", "{path}");
        }
    }
}
