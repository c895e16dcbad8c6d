//! What a context holds: hashes of the lines that it received or wrote, and where they came from.

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::numbered;
use super::passage::{LineHash, Origin, Passage, hash_lines};
use super::runs::{Run, RunFinder, SHORTEST_RUN};

pub const MOST_BYTES: usize = 1 << 20;
/// A shorter edit stays out of the mirror, so that a later read shows how it came out.
const SHORTEST_HELD_EDIT: usize = 4;
const OUTDATED: LineHash = 0;

#[derive(Default)]
pub struct Mirror {
    /// The oldest first.
    passages: VecDeque<Passage>,
}

impl Mirror {
    pub fn is_empty(&self) -> bool {
        self.passages.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.passages.iter().map(Passage::bytes).sum()
    }

    pub fn add(&mut self, passage: Passage) {
        self.passages.retain(|older| !passage.supersedes(older));
        if passage.hashes.len() < SHORTEST_RUN || passage.bytes() > MOST_BYTES / 4 {
            return;
        }
        self.passages.push_back(passage);
        self.keep_within_limit();
    }

    fn keep_within_limit(&mut self) {
        let mut bytes = self.bytes();
        while bytes > MOST_BYTES
            && let Some(oldest) = self.passages.pop_front()
        {
            bytes -= oldest.bytes();
        }
    }

    /// Takes in a stretch that the model wrote in place of whole lines that it holds.
    pub fn apply_edit(&mut self, file: &Path, before: &str, after: &str) {
        let [before, after] = [before, after].map(|text| hash_lines(text.trim_matches('\n')));
        if after.len() < SHORTEST_HELD_EDIT {
            return;
        }
        for passage in self
            .passages
            .iter_mut()
            .filter(|passage| passage.source.origin.file() == Some(file))
        {
            // An edit may begin or end inside a line, whose hash then matches nothing.
            for (head, tail) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
                if before.len() > head + tail
                    && passage.replace_once(&before[head..before.len() - tail], &after[head..after.len() - tail])
                {
                    break;
                }
            }
        }
        self.keep_within_limit();
    }

    pub fn forget(&mut self, is_forgotten: impl Fn(&Origin) -> bool) {
        self.passages.retain(|passage| !is_forgotten(&passage.source.origin));
    }

    /// A file now has these lines from `first_line` on. What stood there before and is gone is no source any more, or
    /// a marker could pass an old version off as the one last read.
    pub fn outdate(&mut self, file: &Path, first_line: usize, hashes: &[LineHash]) {
        let present: LazyCell<HashSet<LineHash>, _> = LazyCell::new(|| hashes.iter().copied().collect());
        for passage in self
            .passages
            .iter_mut()
            .filter(|passage| passage.source.origin.file() == Some(file))
        {
            let numbered = passage.hashes.iter_mut().zip(passage.source.lines.start..usize::MAX);
            for (hash, number) in numbered {
                let now = number.checked_sub(first_line).and_then(|position| hashes.get(position));
                if now.is_some_and(|now| now != hash && !present.contains(hash)) {
                    *hash = OUTDATED;
                }
            }
        }
    }

    pub fn mark_edited(&mut self, file: &Path) {
        for passage in &mut self.passages {
            if passage.source.origin.file() == Some(file) {
                Arc::make_mut(&mut passage.source).is_edited = true;
            }
        }
    }

    /// The runs of `hashes` that stand in a passage from an accepted origin, the oldest passage first.
    pub fn runs(&self, hashes: &[LineHash], is_accepted: impl Fn(&Origin) -> bool) -> Vec<Run> {
        let mut passages = self
            .passages
            .iter()
            .filter(|passage| is_accepted(&passage.source.origin))
            .peekable();
        if passages.peek().is_none() {
            return Vec::new();
        }
        let mut finder = RunFinder::new(hashes);
        passages.flat_map(|passage| finder.runs_in(passage)).collect()
    }

    /// The runs of an output, as its lines stand and without their numbers. `hashes` are those of `lines`.
    pub fn runs_of_output(&self, lines: &[&str], hashes: &[LineHash]) -> Vec<Run> {
        let mut runs = self.runs(hashes, |_| true);
        if !self.is_empty()
            && let Some(text_hashes) = numbered::text_hashes(lines)
        {
            let found = self.runs(&text_hashes, |_| true);
            runs.extend(found.into_iter().map(|run| Run {
                ignores_numbers: true,
                ..run
            }));
        }
        runs
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::governor::fold::passage::hash_line;

    fn numbered(lines: Range<usize>) -> Vec<LineHash> {
        lines.map(|number| hash_line(&format!("line {number}"))).collect()
    }

    #[test]
    fn a_run_names_its_place_in_both_results() {
        let mut mirror = Mirror::default();
        mirror.add(Passage::part(Origin::Read("a".into()), 100, numbered(0..50)));
        let runs = mirror.runs(
            &[numbered(900..905), numbered(10..30), numbered(40..42)].concat(),
            |_| true,
        );
        assert_eq!(
            runs.iter()
                .map(|run| (run.lines.clone(), run.source_line))
                .collect::<Vec<_>>(),
            [(5..25, 110)]
        );
    }

    #[test]
    fn a_later_look_at_the_same_lines_replaces_the_earlier_one() {
        let mut mirror = Mirror::default();
        mirror.add(Passage::whole(Origin::Written("a".into()), numbered(0..50)));
        mirror.add(Passage::part(Origin::Read("a".into()), 10, numbered(100..120)));
        assert_eq!(mirror.runs(&numbered(0..50), |_| true).len(), 1);
        mirror.add(Passage::whole(Origin::Read("a".into()), numbered(200..202)));
        assert!(mirror.is_empty());
    }

    #[test]
    fn the_oldest_passages_make_room() {
        let mut mirror = Mirror::default();
        for result in 0..400 {
            mirror.add(Passage::whole(
                Origin::output(&result.to_string()),
                numbered(result * 1000..(result + 1) * 1000),
            ));
            assert!(mirror.bytes() <= MOST_BYTES);
        }
        assert!(mirror.runs(&numbered(0..1000), |_| true).is_empty());
        assert_eq!(mirror.runs(&numbered(399_000..400_000), |_| true).len(), 1);
    }

    #[test]
    fn text_that_repeats_itself_gives_few_runs() {
        let mut mirror = Mirror::default();
        let same = vec![hash_line("same"); 20_000];
        mirror.add(Passage::whole(Origin::output("yes"), same.clone()));
        let runs = mirror.runs(&same, |_| true);
        assert!(runs.len() < 20 && runs[0].lines == (0..20_000));
    }
}
