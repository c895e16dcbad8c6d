//! Finding the stretches of a new result that stand in an earlier one.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::passage::{LineHash, Passage, Source};

/// One line to leave out, and one on either side by which to find it.
pub const SHORTEST_RUN: usize = 3;
/// Without these two limits, text that repeats itself would take quadratic time.
const MOST_PLACES_PER_WINDOW: usize = 4;
const MOST_COMPARISONS: usize = 2_000_000;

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

/// The first few positions at which a window of lines stands.
type Places = [Option<u32>; MOST_PLACES_PER_WINDOW];

pub struct RunFinder<'a> {
    new: &'a [LineHash],
    /// By the key of each window of `new`.
    places: HashMap<u64, Places>,
    comparisons: usize,
}

impl<'a> RunFinder<'a> {
    pub fn new(new: &'a [LineHash]) -> Self {
        let mut places: HashMap<u64, Places> = HashMap::with_capacity(new.len());
        for (window, position) in new.windows(SHORTEST_RUN).zip(0..) {
            let known = places.entry(window_key(window)).or_default();
            if let Some(free) = known.iter_mut().find(|place| place.is_none()) {
                *free = Some(position);
            }
        }
        Self {
            new,
            places,
            comparisons: 0,
        }
    }

    pub fn runs_in(&mut self, passage: &Passage) -> Vec<Run> {
        let (old, new) = (&passage.hashes, self.new);
        let mut runs: Vec<Run> = Vec::new();
        // By the distance between the two positions: where in `old` the latest run ends.
        let mut ends: HashMap<usize, usize> = HashMap::new();
        let mut reached = 0;
        for (old_at, window) in old.windows(SHORTEST_RUN).enumerate() {
            let places = self.places.get(&window_key(window)).copied().unwrap_or_default();
            for new_at in places.into_iter().flatten().map(|position| position as usize) {
                let distance = old_at.wrapping_sub(new_at);
                let continues_a_run = ends.get(&distance).is_some_and(|&end| old_at < end);
                let holds_window = |run: &Run| run.lines.start <= new_at && new_at + SHORTEST_RUN <= run.lines.end;
                let lies_inside_the_last_run =
                    old_at + SHORTEST_RUN <= reached && runs.last().is_some_and(holds_window);
                if continues_a_run || lies_inside_the_last_run {
                    continue;
                }
                if self.comparisons > MOST_COMPARISONS {
                    return runs;
                }
                // The run may have begun with lines too common to have all their places listed.
                let before = equal_length(old[..old_at].iter().rev(), new[..new_at].iter().rev());
                let after = equal_length(old[old_at..].iter(), new[new_at..].iter());
                self.comparisons += before + after + 1;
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
}

fn window_key(window: &[LineHash]) -> u64 {
    window
        .iter()
        .fold(0, |key: u64, hash| key.rotate_left(7).wrapping_add(*hash))
}

fn equal_length<'a>(old: impl Iterator<Item = &'a LineHash>, new: impl Iterator<Item = &'a LineHash>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}
