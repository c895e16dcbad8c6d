//! A summary that has to fit a fixed, small size.

use std::borrow::Cow;
use std::fmt::Write;

use super::output::push_lines;
use crate::text;

const LONGEST_LINE: usize = 200;
/// Room for the line that counts what a list left out.
const OMISSION_BYTES: usize = 40;

#[derive(Default)]
pub struct Brief {
    pub headline: String,
    /// Shown in full, or there is no brief.
    pub verbatim: Vec<String>,
    pub lists: Vec<List>,
}

pub struct List {
    /// What one line is, for counting those that are not shown.
    noun: &'static str,
    /// The most useful first.
    lines: Vec<String>,
}

impl List {
    pub fn of(noun: &'static str, lines: impl IntoIterator<Item = String>) -> Self {
        Self {
            noun,
            lines: lines.into_iter().collect(),
        }
    }
}

impl Brief {
    pub fn fit(&self, limit: usize) -> Option<String> {
        let mut out = format!(
            "[wolfd] {} This is only a summary, as the output is too long to show.\n",
            self.headline
        );
        push_lines(&mut out, &self.verbatim);
        let room = limit.checked_sub(out.len() + OMISSION_BYTES * self.lists.len())?;
        for (list, shown) in self.lists.iter().zip(self.share_out(room)) {
            push_lines(&mut out, &shown);
            let left_out = list.lines.len() - shown.len();
            if left_out > 0 {
                _ = writeln!(out, "[… {} not shown]", text::count(left_out, list.noun));
            }
        }
        Some(out)
    }

    /// The lists take a line each in turn. One whose next line does not fit takes no more.
    fn share_out(&self, mut room: usize) -> Vec<Vec<Cow<'_, str>>> {
        let mut shown = vec![Vec::new(); self.lists.len()];
        let longest = self.lists.iter().map(|list| list.lines.len()).max().unwrap_or(0);
        for round in 0..longest.min(room) {
            for (list, shown) in self.lists.iter().zip(&mut shown) {
                if shown.len() < round || round >= list.lines.len() {
                    continue;
                }
                let line = text::clip(&list.lines[round], LONGEST_LINE);
                if line.len() < room {
                    room -= line.len() + 1;
                    shown.push(line);
                }
            }
        }
        shown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn brief() -> Brief {
        let list = |noun| List::of(noun, (1..=9).map(|number| format!("{noun} {number}")));
        Brief {
            headline: "Much.".to_owned(),
            verbatim: vec!["error: x".to_owned()],
            lists: vec![list("file"), list("line")],
        }
    }

    #[test]
    fn lists_share_the_room_evenly_and_count_the_rest() {
        let fitted = brief().fit(195).unwrap();
        let body: Vec<&str> = fitted.lines().skip(1).collect();
        assert_eq!(
            body,
            [
                "error: x",
                "file 1",
                "file 2",
                "[… 7 files not shown]",
                "line 1",
                "line 2",
                "[… 7 lines not shown]"
            ]
        );
    }

    #[test]
    fn there_is_no_brief_without_room_for_its_verbatim_lines() {
        assert_eq!(brief().fit(160), None);
    }
}
