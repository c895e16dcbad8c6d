//! Which uses of banned text an edit adds. Each changed place is compared with the lines that it replaces.

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::Algorithm;

use super::matching::Use;

/// Past this, the places that differ are found less exactly.
const DIFF_LIMIT: Duration = Duration::from_millis(20);

/// A text, and the uses in it.
pub struct Side<'a> {
    pub text: &'a str,
    pub uses: &'a [Use],
}

impl Side<'_> {
    fn lines(&self) -> Vec<&str> {
        self.text.split('\n').map(str::trim).collect()
    }

    fn uses_in(&self, lines: Range<usize>) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(move |found| lines.contains(&found.line))
    }
}

pub fn added<'a>(before: &Side, after: &'a Side) -> Vec<&'a Use> {
    if before.uses.is_empty() {
        return after.uses.iter().collect();
    }
    let (old_lines, new_lines) = (before.lines(), after.lines());
    let deadline = Some(Instant::now() + DIFF_LIMIT);
    let mut places = similar::capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, deadline);
    places.retain(|place| place.tag() != similar::DiffTag::Equal);

    let mut unmatched: Vec<&Use> = Vec::new();
    // By line and banned thing: the uses that went from a place, with none to stand for them there.
    let mut gone = HashMap::<_, usize>::new();
    for place in places {
        let mut replaced = Vec::from_iter(before.uses_in(place.old_range()));
        for new in after.uses_in(place.new_range()) {
            match replaced.iter().position(|old| old.banned == new.banned) {
                Some(old) => _ = replaced.remove(old),
                None => unmatched.push(new),
            }
        }
        for old in replaced {
            *gone.entry((old_lines[old.line], &old.banned)).or_default() += 1;
        }
    }
    // A line that only moves adds nothing.
    unmatched.retain(|new| match gone.get_mut(&(new_lines[new.line], &new.banned)) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    });
    unmatched
}
