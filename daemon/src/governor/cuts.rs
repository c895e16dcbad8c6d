//! The lines that a context did not get, so that fetching them again, by any means, is charged to the cut.

use std::collections::VecDeque;
use std::ops::Range;

use super::fold::passage::{LineHash, hash_line};
use super::track_record::Stage;
use crate::text::{self, regex};

pub const MOST_BYTES: usize = 384 << 10;
/// A shorter line, such as a closing brace, is in every file.
const SHORTEST_LINE: usize = 12;

/// A sorted set of hashes, which takes a third of the room of a table.
#[derive(Clone, Default)]
struct Hashes(Vec<LineHash>);

impl Hashes {
    fn of(hashes: impl Iterator<Item = LineHash>) -> Self {
        let mut hashes: Vec<LineHash> = hashes.collect();
        hashes.sort_unstable();
        hashes.dedup();
        hashes.shrink_to_fit();
        Self(hashes)
    }

    fn contains(&self, hash: LineHash) -> bool {
        self.0.binary_search(&hash).is_ok()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn shares_any_with(&self, other: &Self) -> bool {
        self.0.iter().any(|&hash| other.contains(hash))
    }

    fn remove_all(&mut self, other: &Self) {
        self.0.retain(|&hash| !other.contains(hash));
        self.0.shrink_to_fit();
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

/// A line's own text, without the file, number or diff sign that a tool put before it.
fn text_hash(line: &str) -> Option<LineHash> {
    let place = regex!(r"^(?:\s*[0-9]+[\t:-]|[^\s:]*[./][^\s:]*?(?::[0-9]+:|-[0-9]+-|:)|[^\s:]+:[^\s:]+:[0-9]+:)");
    let after_place = place.find(line).map_or(line, |place| &line[place.end()..]);
    let text = after_place.trim_start_matches(['+', '-']).trim();
    (text.len() >= SHORTEST_LINE).then(|| hash_line(text))
}

/// The names of the files that a call or its result mentions.
fn file_names(call: &str, lines: &[&str]) -> Hashes {
    let mut words: Vec<&str> = call.split(|c: char| c.is_whitespace() || "'\":;".contains(c)).collect();
    for line in lines {
        if let Some(paths) = line.strip_prefix("diff --git ") {
            words.extend(paths.rsplit(' ').next());
        } else if line.contains(':') {
            // The second field is the file's if a revision comes first.
            words.extend(line.splitn(3, ':').filter(|field| !field.contains(' ')).take(2));
        }
    }
    let paths = words.into_iter().filter(|word| word.contains(['.', '/', '\\']));
    let names = paths.filter_map(|path| path.rsplit(['/', '\\']).next());
    Hashes::of(names.filter(|name| name.len() > 2).map(hash_line))
}

/// What a shortened result is charged under.
#[derive(Clone, Debug)]
pub struct Charge {
    /// Its entry in the project's track record.
    pub id: i64,
    pub family: &'static str,
    pub stage: Stage,
    /// How many results the context had received before it.
    pub position: u64,
}

#[derive(Clone)]
pub struct Cut {
    original_lines: usize,
    missing: Hashes,
    files: Hashes,
}

impl Cut {
    /// `thinned` are the positions of those of the `original` lines that may be missing from what was `shown`.
    pub fn new(call: &str, original: &str, thinned: &[Range<usize>], shown: &str) -> Self {
        let original: Vec<&str> = text::split_lines(original).collect();
        let shown = Hashes::of(text::split_lines(shown).filter_map(text_hash));
        let thinned = thinned.iter().flat_map(|lines| &original[lines.clone()]);
        let missing = thinned
            .filter_map(|line| text_hash(line))
            .filter(|&hash| !shown.contains(hash));
        Self {
            original_lines: original.len(),
            missing: Hashes::of(missing),
            files: file_names(call, &original),
        }
    }

    fn bytes(&self) -> usize {
        2 * size_of::<ChargedCut>() + self.missing.bytes() + self.files.bytes()
    }

    /// Other files share licences and idioms with the one that was cut.
    fn is_about(&self, files: &Hashes) -> bool {
        self.files.is_empty() || files.shares_any_with(&self.files)
    }
}

/// The lines of one cut that a later result brings back.
pub struct Refetch {
    pub charge: Charge,
    pub lines: usize,
    pub tokens: i64,
    /// The result is narrower than the one that was cut, and mostly made of what was missing.
    pub is_aimed: bool,
    hashes: Hashes,
}

struct ChargedCut {
    charge: Charge,
    cut: Cut,
}

/// A line that is long enough to be recognised.
struct TellingLine<'a> {
    hash: LineHash,
    line: &'a str,
}

#[derive(Default)]
pub struct Cuts {
    /// The oldest first.
    cuts: VecDeque<ChargedCut>,
}

impl Cuts {
    pub fn is_empty(&self) -> bool {
        self.cuts.is_empty()
    }

    pub fn add(&mut self, charge: Charge, cut: Cut) {
        if cut.missing.is_empty() || cut.bytes() > MOST_BYTES {
            return;
        }
        let mut bytes = cut.bytes() + self.cuts.iter().map(|earlier| earlier.cut.bytes()).sum::<usize>();
        while bytes > MOST_BYTES
            && let Some(oldest) = self.cuts.pop_front()
        {
            bytes -= oldest.cut.bytes();
        }
        self.cuts.push_back(ChargedCut { charge, cut });
    }

    /// What `shown`, the lines of `original` that reach the model, bring back. The latest cut that lacks a line is charged.
    pub fn refetches(&self, call: &str, original: &[&str], shown: &[&str]) -> Vec<Refetch> {
        let files = file_names(call, original);
        let latest_first = self.cuts.iter().rev();
        let related: Vec<&ChargedCut> = latest_first.filter(|charged| charged.cut.is_about(&files)).collect();
        if related.is_empty() {
            return Vec::new();
        }
        let mut unclaimed = Vec::new();
        for &line in shown {
            if let Some(hash) = text_hash(line) {
                unclaimed.push(TellingLine { hash, line });
            }
        }
        let telling_lines = unclaimed.len();
        let mut refetches = Vec::new();
        for ChargedCut { charge, cut } in related {
            let back: Vec<TellingLine> = unclaimed
                .extract_if(.., |line| cut.missing.contains(line.hash))
                .collect();
            if back.is_empty() {
                continue;
            }
            let lines: Vec<&str> = back.iter().map(|telling| telling.line).collect();
            refetches.push(Refetch {
                charge: charge.clone(),
                lines: lines.len(),
                tokens: text::tokens(&lines.join("\n")),
                is_aimed: 2 * lines.len() >= telling_lines && original.len() < cut.original_lines,
                hashes: Hashes::of(back.iter().map(|telling| telling.hash)),
            });
        }
        refetches
    }

    /// Lines are charged for once: the model now has them.
    pub fn settle(&mut self, refetch: &Refetch) {
        for charged in &mut self.cuts {
            charged.cut.missing.remove_all(&refetch.hashes);
        }
        self.cuts.retain(|charged| !charged.cut.missing.is_empty());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn search_cut() -> Cuts {
        let original = [
            "src/a.py:1:    first = needle(1)",
            "src/a.py:2:    second = needle(2)",
            "src/b.py:9:third = needle(3)",
        ];
        let charge = Charge {
            id: 1,
            family: "grep_flood",
            stage: Stage::Condense,
            position: 0,
        };
        let mut cuts = Cuts::default();
        let (thinned, shown) = ([0..1, 1..3], "a.py (2 matches)\n1:first = needle(1)");
        cuts.add(
            charge,
            Cut::new("grep -rn needle src", &original.join("\n"), &thinned, shown),
        );
        cuts
    }

    #[test]
    fn a_cut_line_is_known_however_it_comes_back() {
        let ways = [
            ("/app/src/a.py", "    second = needle(2)"),
            ("nl -ba src/a.py", "     2\t    second = needle(2)"),
            ("grep -n second src/a.py", "2:    second = needle(2)"),
            ("rg -n second", "src/a.py:2:    second = needle(2)"),
            ("git grep -n second HEAD", "HEAD:src/a.py:2:    second = needle(2)"),
        ];
        for (call, line) in ways {
            let (mut cuts, result) = (search_cut(), [line, "    first = needle(1)"]);
            let refetches = cuts.refetches(call, &result, &result);
            assert_eq!(
                refetches.iter().map(|refetch| refetch.lines).collect::<Vec<_>>(),
                [1],
                "{call}"
            );
            cuts.settle(&refetches[0]);
            assert!(cuts.refetches(call, &result, &result).is_empty());
        }
    }

    #[test]
    fn the_same_line_in_another_file_is_no_refetch() {
        let result = ["    second = needle(2)"];
        assert!(search_cut().refetches("/app/src/other.py", &result, &result).is_empty());
    }
}
