//! What a context holds: hashes of the lines that it received or wrote, and where they came from.

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::numbered;
use crate::text::{self, regex};

/// One line to leave out, and one on either side by which to find it.
const SHORTEST_RUN: usize = 3;
/// A shorter edit stays out of the mirror, so that a later read shows how it came out.
const SHORTEST_HELD_EDIT: usize = 4;
pub const MOST_BYTES: usize = 1 << 20;
/// Text that repeats itself would otherwise take quadratic time.
const MOST_PLACES_PER_WINDOW: usize = 4;
const MOST_COMPARISONS: usize = 2_000_000;
const LONGEST_CALL_NAME: usize = 80;

pub type LineHash = u64;
const OUTDATED: LineHash = 0;

pub fn hash_line(line: &str) -> LineHash {
    FixedState::default().hash_one(line)
}

/// Equal to no line's hash, since no line holds a line end.
pub fn unmatchable() -> LineHash {
    hash_line("\n")
}

pub fn hash_lines(text: &str) -> Vec<LineHash> {
    text::split_lines(text).map(hash_line).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Read(PathBuf),
    Written(PathBuf),
    Output {
        /// The command, or a search as its tool was given it.
        call: String,
        /// What a marker calls it.
        name: String,
    },
}

impl Origin {
    pub fn output(call: &str) -> Self {
        Self::Output { call: call.to_owned(), name: short_name(call) }
    }

    /// Whether a marker would name both alike.
    pub fn has_name_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Output { name, .. }, Self::Output { name: other, .. }) => name == other,
            _ => self.file() == other.file(),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Read(path) | Self::Written(path) => Some(path),
            Self::Output { .. } => None,
        }
    }
}

/// Long commands often differ only at one end, by a file or a range.
fn short_name(call: &str) -> String {
    let call = text::one_line(call);
    if call.chars().count() <= LONGEST_CALL_NAME {
        return call;
    }
    let call = regex!(r"^cd \S+ && ").replace(&call, "…");
    let characters: Vec<char> = call.chars().collect();
    if characters.len() <= LONGEST_CALL_NAME {
        return call.into_owned();
    }
    let (start, end) = (&characters[..LONGEST_CALL_NAME / 2], &characters[characters.len() - LONGEST_CALL_NAME / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}

/// Where a passage stands in the context.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub origin: Origin,
    /// Its line numbers: those of the file, or of the output.
    pub lines: Range<usize>,
    /// The model has edited the file since.
    pub is_edited: bool,
    /// Lines that the model wrote in its edits have taken the place of some, so the numbers no longer fit.
    pub holds_edits: bool,
    /// It is a diff, whose lines are held without their signs.
    pub has_diff_signs: bool,
}

/// The lines of one result, or of one written file.
#[derive(Clone, Debug)]
pub struct Passage {
    source: Arc<Source>,
    hashes: Vec<LineHash>,
    /// It reaches to the end of its file or output.
    is_to_end: bool,
}

impl Passage {
    pub fn whole(origin: Origin, hashes: Vec<LineHash>) -> Self {
        Self { is_to_end: true, ..Self::part(origin, 1, hashes) }
    }

    /// A diff is never folded itself, but it shows the new text of a file, which a later print may repeat.
    pub fn of_diff(origin: Origin, lines: &[&str]) -> Self {
        let hashes = lines.iter().map(|line| hash_line(line.strip_prefix(['+', ' ']).unwrap_or(line)));
        let mut passage = Self::whole(origin, hashes.collect());
        Arc::make_mut(&mut passage.source).has_diff_signs = true;
        passage
    }

    pub fn part(origin: Origin, first_line: usize, mut hashes: Vec<LineHash>) -> Self {
        hashes.shrink_to_fit();
        let lines = first_line..first_line.saturating_add(hashes.len());
        let source = Source { origin, lines, is_edited: false, holds_edits: false, has_diff_signs: false };
        Self { source: Arc::new(source), hashes, is_to_end: false }
    }

    pub fn bytes(&self) -> usize {
        let name = match &self.source.origin {
            Origin::Read(path) | Origin::Written(path) => path.capacity(),
            Origin::Output { call, name } => call.capacity() + name.capacity(),
        };
        // The queue may have room for twice its passages.
        2 * size_of::<Self>() + size_of::<Source>() + name + size_of_val(&self.hashes[..])
    }

    fn replace_once(&mut self, before: &[LineHash], after: &[LineHash]) -> bool {
        let mut places = self.hashes.windows(before.len()).enumerate().filter(|(_, window)| *window == before);
        let (Some((start, _)), None) = (places.next(), places.next()) else { return false };
        self.hashes = [&self.hashes[..start], after, &self.hashes[start + before.len()..]].concat();
        Arc::make_mut(&mut self.source).holds_edits = true;
        true
    }

    /// Whether it is a later look at all that `older` shows. A marker could not tell the two apart.
    fn supersedes(&self, older: &Self) -> bool {
        let (new, old) = (&self.source, &older.source);
        let covers = new.lines.start <= old.lines.start && (self.is_to_end || new.lines.end >= old.lines.end);
        covers && new.origin.has_name_of(&old.origin)
    }
}

/// Lines of a new result that the context already holds.
#[derive(Clone, Debug)]
pub struct Run {
    /// Positions in the new result, from 0.
    pub lines: Range<usize>,
    pub source: Arc<Source>,
    /// The source's number for the first of the lines.
    pub source_line: usize,
    /// The new lines stand under numbers, which the source's lines lack.
    pub ignores_numbers: bool,
}

impl Run {
    /// The source's number for the line at this position of the new result.
    pub fn source_line_of(&self, position: usize) -> usize {
        self.source_line.saturating_add(position - self.lines.start)
    }
}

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
        for passage in self.passages.iter_mut().filter(|passage| passage.source.origin.file() == Some(file)) {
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
        for passage in self.passages.iter_mut().filter(|passage| passage.source.origin.file() == Some(file)) {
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
        let mut passages = self.passages.iter().filter(|passage| is_accepted(&passage.source.origin)).peekable();
        if passages.peek().is_none() {
            return Vec::new();
        }
        let mut places: HashMap<u64, Vec<usize>> = HashMap::default();
        for (position, window) in hashes.windows(SHORTEST_RUN).enumerate() {
            let known = places.entry(window_key(window)).or_default();
            if known.len() < MOST_PLACES_PER_WINDOW {
                known.push(position);
            }
        }
        let mut comparisons = 0;
        passages.flat_map(|passage| runs_in(passage, hashes, &places, &mut comparisons)).collect()
    }

    /// The runs of an output, as its lines stand and without their numbers. `hashes` are those of `lines`.
    pub fn runs_of_output(&self, lines: &[&str], hashes: &[LineHash]) -> Vec<Run> {
        let mut runs = self.runs(hashes, |_| true);
        if !self.is_empty()
            && let Some(text_hashes) = numbered::text_hashes(lines)
        {
            let found = self.runs(&text_hashes, |_| true);
            runs.extend(found.into_iter().map(|run| Run { ignores_numbers: true, ..run }));
        }
        runs
    }
}

fn window_key(window: &[LineHash]) -> u64 {
    window.iter().fold(0, |key: u64, hash| key.rotate_left(7).wrapping_add(*hash))
}

fn runs_in(
    passage: &Passage,
    new: &[LineHash],
    places: &HashMap<u64, Vec<usize>>,
    comparisons: &mut usize,
) -> Vec<Run> {
    let old = &passage.hashes;
    let mut runs: Vec<Run> = Vec::new();
    // By the distance between the two positions: where in `old` the latest run ends.
    let mut ends: HashMap<usize, usize> = HashMap::default();
    let mut reached = 0;
    for (old_at, window) in old.windows(SHORTEST_RUN).enumerate() {
        for &new_at in places.get(&window_key(window)).into_iter().flatten() {
            let distance = old_at.wrapping_sub(new_at);
            let continues_a_run = ends.get(&distance).is_some_and(|&end| old_at < end);
            let lies_inside_the_last_run = old_at + SHORTEST_RUN <= reached
                && runs
                    .last()
                    .is_some_and(|last| last.lines.start <= new_at && new_at + SHORTEST_RUN <= last.lines.end);
            if continues_a_run || lies_inside_the_last_run {
                continue;
            }
            // The run may have begun with lines too common to have all their places listed.
            let before = equal_length(old[..old_at].iter().rev(), new[..new_at].iter().rev());
            let after = equal_length(old[old_at..].iter(), new[new_at..].iter());
            *comparisons += before + after + 1;
            if *comparisons > MOST_COMPARISONS {
                return runs;
            }
            if after >= SHORTEST_RUN {
                runs.push(Run {
                    lines: new_at - before..new_at + after,
                    source: passage.source.clone(),
                    source_line: passage.source.lines.start.saturating_add(old_at - before),
                    ignores_numbers: false,
                });
                reached = old_at + after;
                ends.insert(distance, reached);
            }
        }
    }
    runs
}

fn equal_length<'a>(old: impl Iterator<Item = &'a LineHash>, new: impl Iterator<Item = &'a LineHash>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(lines: Range<usize>) -> Vec<LineHash> {
        lines.map(|number| hash_line(&format!("line {number}"))).collect()
    }

    fn output(name: &str) -> Origin {
        Origin::output(name)
    }

    #[test]
    fn a_run_names_its_place_in_both_results() {
        let mut mirror = Mirror::default();
        mirror.add(Passage::part(Origin::Read("a".into()), 100, numbered(0..50)));
        let runs = mirror.runs(&[numbered(900..905), numbered(10..30), numbered(40..42)].concat(), |_| true);
        assert_eq!(runs.iter().map(|run| (run.lines.clone(), run.source_line)).collect::<Vec<_>>(), [(5..25, 110)]);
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
            mirror.add(Passage::whole(output(&result.to_string()), numbered(result * 1000..(result + 1) * 1000)));
            assert!(mirror.bytes() <= MOST_BYTES);
        }
        assert!(mirror.runs(&numbered(0..1000), |_| true).is_empty());
        assert_eq!(mirror.runs(&numbered(399_000..400_000), |_| true).len(), 1);
    }

    #[test]
    fn text_that_repeats_itself_gives_few_runs() {
        let mut mirror = Mirror::default();
        let same = vec![hash_line("same"); 20_000];
        mirror.add(Passage::whole(output("yes"), same.clone()));
        let runs = mirror.runs(&same, |_| true);
        assert!(runs.len() < 20 && runs[0].lines == (0..20_000));
    }
}
