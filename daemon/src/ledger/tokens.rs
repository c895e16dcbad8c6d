//! The counts of tokens that a request used.

use std::ops::AddAssign;

use serde::Serialize;

/// A count past this is a damaged row. It also keeps every sum far from overflowing.
pub const LARGEST_COUNT: i64 = 1 << 40;

/// Disjoint counts. Reasoning is inside `output`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tokens {
    pub input: i64,
    pub cache_read: i64,
    pub write_5m: i64,
    pub write_1h: i64,
    pub output: i64,
}

impl Tokens {
    /// All that the model was given.
    pub fn context(&self) -> i64 {
        self.input + self.cache_read + self.write_5m + self.write_1h
    }

    pub fn cached(count: i64) -> Self {
        Self {
            cache_read: count,
            ..Self::default()
        }
    }

    /// How this much of the context was paid for, if it was the cheapest part: from the cache as far as that goes.
    pub fn cheapest(&self, count: i64) -> Self {
        let mut wanted = count.max(0);
        let mut take = |available: i64| {
            let taken = available.min(wanted);
            wanted -= taken;
            taken
        };
        Self {
            cache_read: take(self.cache_read),
            input: take(self.input),
            write_5m: take(self.write_5m),
            write_1h: take(self.write_1h),
            output: 0,
        }
    }

    /// In the order of the fields.
    pub(super) fn counts(&self) -> [i64; 5] {
        [self.input, self.cache_read, self.write_5m, self.write_1h, self.output]
    }

    /// For logs whose `input` includes what was read from the cache and written to it.
    pub fn from_inclusive(input: i64, cache_read: i64, cache_write: i64, output: i64) -> Self {
        let input = input.saturating_sub(cache_read).saturating_sub(cache_write).max(0);
        Self {
            input,
            cache_read,
            write_5m: cache_write,
            write_1h: 0,
            output,
        }
    }

    /// From five columns in a row, in the order of the fields.
    pub(super) fn from_row(row: &rusqlite::Row, first_column: usize) -> rusqlite::Result<Self> {
        Ok(Self {
            input: row.get(first_column)?,
            cache_read: row.get(first_column + 1)?,
            write_5m: row.get(first_column + 2)?,
            write_1h: row.get(first_column + 3)?,
            output: row.get(first_column + 4)?,
        })
    }

    /// `None` if any count would be negative.
    pub fn less(&self, other: &Self) -> Option<Self> {
        let rest = Self {
            input: self.input.saturating_sub(other.input),
            cache_read: self.cache_read.saturating_sub(other.cache_read),
            write_5m: self.write_5m.saturating_sub(other.write_5m),
            write_1h: self.write_1h.saturating_sub(other.write_1h),
            output: self.output.saturating_sub(other.output),
        };
        rest.is_plausible().then_some(rest)
    }

    pub(super) fn is_usable(&self) -> bool {
        self.is_plausible() && *self != Self::default()
    }

    pub fn is_plausible(&self) -> bool {
        self.counts().iter().all(|count| (0..LARGEST_COUNT).contains(count))
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.cache_read += other.cache_read;
        self.write_5m += other.write_5m;
        self.write_1h += other.write_1h;
        self.output += other.output;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inclusive_counts_become_disjoint_and_never_negative() {
        let tokens = Tokens::from_inclusive(100, 60, 30, 5);
        assert_eq!((tokens.input, tokens.context()), (10, 100));
        assert_eq!(Tokens::from_inclusive(10, 60, 0, 0).input, 0);
    }

    #[test]
    fn a_difference_exists_only_if_no_count_shrank() {
        let earlier = Tokens::from_inclusive(10, 0, 0, 5);
        let later = Tokens::from_inclusive(30, 0, 0, 5);
        assert_eq!(later.less(&earlier).unwrap().input, 20);
        assert_eq!(earlier.less(&later), None);
    }

    #[test]
    fn the_cheapest_part_comes_from_the_cache_first_and_is_never_more_than_the_whole() {
        let tokens = Tokens::from_inclusive(100, 60, 30, 5);
        assert_eq!(tokens.cheapest(75).counts(), [10, 60, 5, 0, 0]);
        assert_eq!([500, -1].map(|count| tokens.cheapest(count).context()), [100, 0]);
    }
}
