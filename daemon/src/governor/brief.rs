//! A summary that has to fit a fixed, small size.

use std::fmt::Write;

use crate::text;

const LONGEST_LINE: usize = 200;
/// Room for the line that counts what a section left out.
const OMISSION_BYTES: usize = 40;

#[derive(Default)]
pub struct Brief {
    pub headline: String,
    /// Shown in full, or there is no brief.
    pub verbatim: Vec<String>,
    /// What each section's lines are, and the lines, the most useful first.
    pub sections: Vec<(&'static str, Vec<String>)>,
}

impl Brief {
    pub fn fit(&self, limit: usize) -> Option<String> {
        let mut out = format!(
            "[wolfd] {} This is only a summary, as the output is too long to show.\n",
            self.headline
        );
        self.verbatim.iter().for_each(|line| _ = writeln!(out, "{line}"));
        let mut room = limit.checked_sub(out.len() + OMISSION_BYTES * self.sections.len())?;
        let mut shown = vec![Vec::new(); self.sections.len()];
        let longest = self.sections.iter().map(|(_, lines)| lines.len()).max().unwrap_or(0);
        for rank in 0..longest.min(limit) {
            for ((_, lines), shown) in self
                .sections
                .iter()
                .zip(&mut shown)
                .filter(|(_, shown)| shown.len() == rank)
            {
                let line = lines.get(rank).map(|line| text::clip(line, LONGEST_LINE));
                if let Some(line) = line.filter(|line| line.len() < room) {
                    room -= line.len() + 1;
                    shown.push(line);
                }
            }
        }
        for ((noun, lines), shown) in self.sections.iter().zip(shown) {
            shown.iter().for_each(|line| _ = writeln!(out, "{line}"));
            if lines.len() > shown.len() {
                _ = writeln!(out, "[… {} not shown]", text::count(lines.len() - shown.len(), noun));
            }
        }
        Some(out)
    }
}
