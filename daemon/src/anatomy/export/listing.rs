//! `anatomy.md` as its lines, of which an edit leaves all but one exactly as they are.

use std::collections::HashMap;

use super::line::Line;
use super::markdown;
use crate::text::{self, regex};

/// It tells a listing from the full format, which never holds it.
const MARKER: &str = "<!-- wolfd:listing -->";
const EXPLANATION: &str =
    "One line for each file. Edit any description, and it stays yours. `wolfctl scan` adds and removes files.";

#[derive(Clone)]
pub struct Row {
    /// Without its line ending.
    pub text: String,
    /// `None` for all that is no file's line.
    pub line: Option<Line>,
    /// Below a heading such as `## src/`, names are relative to that.
    pub folder: Option<String>,
}

#[derive(Clone, Default)]
pub struct Listing {
    pub rows: Vec<Row>,
}

pub fn is_listing(markdown: &str) -> bool {
    // Either will do, as someone may tidy the other away.
    markdown.contains(MARKER) || regex!(r"(?m)^- `.* <!--[0-9a-f]{6}-->\r?$").is_match(markdown)
}

/// Whether the row is part of the top of either format.
pub fn is_header(text: &str) -> bool {
    [MARKER, EXPLANATION].contains(&text.trim()) || markdown::is_generated(text::without_bom(text))
}

impl Row {
    pub fn is_note_on_a_line(&self) -> bool {
        self.text.starts_with([' ', '\t']) && !self.text.trim().is_empty()
    }

    fn is_of(&self, path: &str) -> bool {
        self.line.as_ref().is_some_and(|line| line.path == path)
    }

    fn is_by_hand(&self) -> bool {
        self.line.as_ref().is_some_and(|line| !line.is_generated)
    }

    fn rewrite(&mut self, line: Line) {
        let folder = self.folder.as_deref().unwrap_or_default();
        let in_section = Line {
            path: line.path.strip_prefix(folder).unwrap_or(&line.path).to_owned(),
            ..line.clone()
        };
        self.text = in_section.render();
        self.line = Some(line);
    }
}

impl Listing {
    pub fn new() -> Self {
        Self::parse(&format!("# anatomy.md\n\n{MARKER}\n{EXPLANATION}\n"))
    }

    pub fn parse(markdown: &str) -> Self {
        let mut rows = Vec::new();
        let mut folder = None;
        let mut in_fence = false;
        for text in text::without_lone_returns(markdown).lines() {
            if text.trim_start().starts_with("```") {
                in_fence = !in_fence;
            }
            let mut line = None;
            if !in_fence && let Some(title) = markdown::section_title(text) {
                folder = Some(title.trim_start_matches("./").to_owned());
            } else if !in_fence {
                line = Line::parse(text, folder.as_deref().unwrap_or_default());
            }
            rows.push(Row {
                text: text.to_owned(),
                line,
                folder: folder.clone(),
            });
        }
        Self { rows }
    }

    pub fn render(&self) -> String {
        self.rows.iter().map(|row| format!("{}\n", row.text)).collect()
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.rows.iter().filter_map(|row| row.line.as_ref())
    }

    /// Takes out the generated lines that fail the test, unless someone has written a note under them.
    pub fn retain_generated(&mut self, stays: impl Fn(&Line) -> bool) {
        let mut rows = std::mem::take(&mut self.rows).into_iter().peekable();
        while let Some(row) = rows.next() {
            let goes = row.line.as_ref().is_some_and(|line| line.is_generated && !stays(line));
            if !goes || rows.peek().is_some_and(Row::is_note_on_a_line) {
                self.rows.push(row);
            }
        }
    }

    /// Gives generated lines the descriptions that are in `renewed`, by path.
    pub fn renew(&mut self, renewed: &HashMap<String, String>) {
        for row in self.rows.iter_mut().filter(|row| row.folder.is_none()) {
            if let Some(line) = row.line.as_mut().filter(|line| line.is_generated)
                && let Some(description) = renewed.get(&line.path)
            {
                line.description.clone_from(description);
                row.text = line.render();
            }
        }
    }

    /// Of several lines for one file, the last that a person wrote is the one that counts.
    pub fn describe_by_hand(&mut self, line: Line) {
        let own_rows = self.rows.iter_mut().filter(|row| row.is_of(&line.path));
        match own_rows.max_by_key(|row| row.is_by_hand()) {
            Some(row) if row.line.as_ref() == Some(&line) => {}
            Some(row) => row.rewrite(line),
            None => self.insert(line),
        }
    }

    /// Puts a generated line in the place of a person's. Returns whether there was one.
    pub fn give_back(&mut self, generated: &Line) -> bool {
        let mut was_described = false;
        for row in &mut self.rows {
            if row.is_of(&generated.path) && row.is_by_hand() {
                row.rewrite(generated.clone());
                was_described = true;
            }
        }
        was_described
    }

    /// In the order of the paths, above any section.
    pub fn insert(&mut self, line: Line) {
        let end = self.rows.partition_point(|row| row.folder.is_none());
        let at = self
            .place_of(&line.path, end)
            .unwrap_or_else(|| self.open_the_list(end));
        let row = Row {
            text: line.render(),
            line: Some(line),
            folder: None,
        };
        self.rows.insert(at, row);
    }

    /// `None` if no row before `end` is a file's line.
    fn place_of(&self, path: &str, end: usize) -> Option<usize> {
        // A note further down may look like a list of files too.
        let is_generated = |row: &Row| row.line.as_ref().is_some_and(|line| line.is_generated);
        let end = self.rows[..end].iter().rposition(is_generated).map_or(end, |last| {
            let in_the_list = |row: &&Row| row.line.is_some() || row.is_note_on_a_line();
            last + self.rows[last..end].iter().take_while(in_the_list).count()
        });
        let mut last_line = None;
        // From the end, where a sorted run of new lines goes.
        for (at, row) in self.rows[..end].iter().enumerate().rev() {
            let Some(line) = &row.line else { continue };
            if line.path.as_str() < path {
                let notes = self.rows[at + 1..].iter().take_while(|row| row.is_note_on_a_line());
                return Some(at + 1 + notes.count());
            }
            last_line = Some(at);
        }
        last_line
    }

    /// Returns the place of the first line, which has a blank one above it and before any section.
    fn open_the_list(&mut self, end: usize) -> usize {
        let blank = Row {
            text: String::new(),
            line: None,
            folder: None,
        };
        let last_text = self.rows[..end].iter().rposition(|row| !row.text.trim().is_empty());
        let at = last_text.map_or(0, |at| at + 1);
        if at == end || end < self.rows.len() {
            self.rows.insert(at, blank);
        }
        at + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(markdown: &str, paths: &[&str]) -> String {
        let mut listing = Listing::parse(markdown);
        for path in paths {
            listing.insert(Line::parse(&format!("- `{path}`: X"), "").unwrap());
        }
        listing.render()
    }

    #[test]
    fn new_lines_are_sorted_in_and_part_no_line_from_its_note() {
        assert_eq!(
            with("Top\n\n* `b`: Mine\n  Careful.\n\nEnd\n", &["c", "a"]),
            "Top\n\n- `a` — X\n* `b`: Mine\n  Careful.\n- `c` — X\n\nEnd\n"
        );
    }

    #[test]
    fn the_first_line_stands_apart_and_above_any_section() {
        assert_eq!(with("Top\n", &["a"]), "Top\n\n- `a` — X\n");
        assert_eq!(with("Top\n\n", &["a"]), "Top\n\n- `a` — X\n");
        assert_eq!(
            with("Top\n\n## x/\n- `y`\n", &["z"]),
            "Top\n\n- `z` — X\n\n## x/\n- `y`\n"
        );
    }

    #[test]
    fn a_line_with_a_note_is_renewed_in_its_place_and_never_taken_out() {
        let mut listing = Listing::parse("- `a` (~1 tok)\n- `b` (~1 tok)\n  Careful.\n\nNever touch:\n- `vendor/`\n");
        listing.renew(&HashMap::from([("b".to_owned(), "New".to_owned())]));
        listing.retain_generated(|_| false);
        let text = listing.render();
        assert!(
            text.starts_with("- `b` — New <!--") && text.ends_with("-->\n  Careful.\n\nNever touch:\n- `vendor/`\n")
        );
    }
}
