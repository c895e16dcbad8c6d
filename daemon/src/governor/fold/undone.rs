//! Noticing that an edit has been undone. The file then equals an earlier read, and a fold would hide the loss.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

const MOST_EDITS: usize = 128;
/// How much of the unchanged text on either side of a change helps to recognise it.
const CONTEXT_BYTES: usize = 30;
const LONGEST_EXCERPT: usize = 160;

/// Where an edit's two texts first differ.
struct Trace {
    file: PathBuf,
    before: String,
    after: String,
}

impl Trace {
    fn is_undone_in(&self, text: &str) -> bool {
        // After a deletion the new text is part of the old, so only the old one tells.
        let is_deletion = self.before.contains(&self.after);
        let Some(at) = text.find(&self.before) else {
            return false;
        };
        // A part of the file may end in the middle of the new text.
        let may_be_cut_off = self.after.starts_with(&text[at..]);
        is_deletion || !text.contains(&self.after) && !may_be_cut_off
    }
}

#[derive(Default)]
pub struct EditTraces(VecDeque<Trace>);

impl EditTraces {
    pub fn add(&mut self, file: &Path, before: &str, after: &str) {
        let equal = before
            .bytes()
            .zip(after.bytes())
            .take_while(|(before, after)| before == after)
            .count();
        let start = before.floor_char_boundary(equal.saturating_sub(CONTEXT_BYTES));
        let excerpt = |text: &str| text[start..text.floor_char_boundary(start + LONGEST_EXCERPT)].to_owned();
        if before == after || before.trim().is_empty() {
            return;
        }
        // The model itself has changed these again.
        let is_replaced = |trace: &Trace| before.contains(&trace.after) || trace.after.contains(before);
        self.0
            .retain(|trace| trace.file != file || !is_replaced(trace) && !after.contains(&trace.before));
        if self.0.len() == MOST_EDITS {
            self.0.pop_front();
        }
        self.0.push_back(Trace {
            file: file.to_owned(),
            before: excerpt(before),
            after: excerpt(after),
        });
    }

    pub fn forget(&mut self, file: &Path) {
        self.0.retain(|trace| trace.file != file);
    }

    /// The files, of those that `text` may show, in which it has an edit's old text. Each is reported once.
    pub fn take_undone(&mut self, text: &str, may_show: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut files = Vec::new();
        self.0.retain(|trace| {
            let is_undone = may_show(&trace.file) && trace.is_undone_in(text);
            if is_undone {
                files.push(trace.file.clone());
            }
            !is_undone
        });
        files
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_an_insertion_and_a_deletion_are_each_seen_to_be_undone() {
        let original = "let price = ราคา;\nlet tax = 2;\nlet sum = 4;\n";
        for (before, after) in [
            ("ราคา", "ราคี"),
            ("tax = 2;", "tax = 2;\nlet tip = 3;"),
            ("let tax = 2;\n", ""),
        ] {
            let mut traces = EditTraces::default();
            traces.add(Path::new("a.rs"), before, after);
            assert!(
                traces
                    .take_undone(&original.replace(before, after), |_| true)
                    .is_empty(),
                "{after}"
            );
            assert_eq!(traces.take_undone(original, |_| true), [Path::new("a.rs")], "{after}");
        }
    }
}
