//! The account of what is not in an index.

use std::collections::HashMap;

use anyhow::Result;

use serde::{Deserialize, Serialize};

use super::reason::Reason;
use crate::anatomy::index::Index;
use crate::text;

const MOST_LISTED: usize = 1000;
const MOST_IN_A_LINE: usize = 3;
const LONGEST_IN_A_LINE: usize = 80;

/// All that is left out for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct LeftOut {
    pub reason: Reason,
    /// A folder counts once, whatever it holds.
    pub count: usize,
    /// Folders first, each with a slash at its end, and those near the root before deeper ones.
    pub paths: Vec<String>,
    /// How many are past the bound of `paths`.
    pub unlisted: usize,
}

impl LeftOut {
    pub fn of(index: &Index) -> Result<Vec<Self>> {
        let mut select = index
            .db
            .prepare("SELECT reason, path FROM left_out UNION ALL SELECT hidden, path FROM files WHERE hidden")?;
        let mut by_code: HashMap<i64, Vec<String>> = HashMap::new();
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            by_code.entry(row.get(0)?).or_default().push(row.get(1)?);
        }
        let mut groups = Vec::new();
        for reason in Reason::ALL {
            if let Some(paths) = by_code.remove(&reason.code()) {
                groups.push(Self::new(reason, paths));
            }
        }
        Ok(groups)
    }

    fn new(reason: Reason, mut paths: Vec<String>) -> Self {
        let count = paths.len();
        paths.sort_unstable();
        paths.sort_by_cached_key(|path| (!path.ends_with('/'), path.matches('/').count()));
        paths.truncate(MOST_LISTED);
        Self {
            reason,
            count,
            unlisted: count - paths.len(),
            paths,
        }
    }

    /// The reason, the count and the first few names.
    pub fn line(&self) -> String {
        let first = self.paths.iter().take(MOST_IN_A_LINE);
        let names: Vec<String> = first.map(|path| printable(path)).collect();
        let mut line = format!("{} ({}): {}", self.reason.label(), self.count, names.join(", "));
        if self.count > names.len() {
            line += &format!(" and {} more", self.count - names.len());
        }
        line
    }
}

/// A name must not break the line or steer the terminal.
fn printable(path: &str) -> String {
    let mut shown = String::new();
    for character in text::clip(path, LONGEST_IN_A_LINE).chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_names_folders_before_files_and_shallow_paths_before_deep_ones() {
        let paths = ["a/deep.o", "z\n.o", "a/out/", "vendor/"].map(str::to_owned);
        assert_eq!(
            LeftOut::new(Reason::Binary, paths.into()).line(),
            r"binary (4): vendor/, a/out/, z\n.o and 1 more"
        );
    }
}
