//! `anatomy.md` in the full format: rendering it, and taking in what people wrote in it.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::document::{BY_HAND, Document, Fields};
use crate::text::{self, regex};

/// Stands for the lines above the first section.
const NO_SECTION: &str = "";

/// Where a path is listed.
pub struct Place<'a> {
    pub section: String,
    pub name: &'a str,
}

impl<'a> Place<'a> {
    pub fn of(path: &'a str) -> Self {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        Self {
            section: format!("{folder}/"),
            name,
        }
    }
}

#[derive(Default)]
struct Section<'a> {
    notes: &'a [String],
    entries: Vec<String>,
}

pub fn render(document: &Document) -> String {
    let mut sections: BTreeMap<String, Section> = BTreeMap::new();
    for (title, notes) in &document.raw_lines {
        sections.entry(title.clone()).or_default().notes = notes;
    }
    for (path, fields) in &document.files {
        let place = Place::of(path);
        sections
            .entry(place.section)
            .or_default()
            .entries
            .push(entry_line(place.name, fields));
    }
    let mut out = format!(
        "# anatomy.md\n\n\
         > Auto-maintained by OpenWolf. Last scanned: {}\n\
         > Files: {} tracked | Anatomy hits: {} | Misses: {}\n",
        document.meta.string("lastScanned"),
        document.files.len(),
        document.meta.number("hits"),
        document.meta.number("misses")
    );
    write_paragraph(&mut out, &document.preamble);
    for (title, section) in &sections {
        _ = write!(out, "\n## {title}\n");
        write_paragraph(&mut out, section.notes);
        write_paragraph(&mut out, &section.entries);
    }
    out
}

fn entry_line(name: &str, fields: &Fields) -> String {
    let description = text::one_line(fields.description());
    let dash = if description.is_empty() { "" } else { " — " };
    format!("- `{name}`{dash}{description} (~{} tok)", fields.number("tokens"))
}

fn write_paragraph(out: &mut String, lines: &[String]) {
    if !lines.is_empty() {
        _ = write!(out, "\n{}\n", lines.join("\n"));
    }
}

/// Descriptions that differ become hand-written ones, and every line that is not ours becomes a note.
pub fn take_in(markdown: &str, document: &mut Document) {
    let mut notes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let mut section = NO_SECTION;
    let mut in_fence = false;
    for line in text::without_bom(markdown).lines().filter(|line| !is_generated(line)) {
        if line.trim_start().starts_with("```") {
            in_fence = !in_fence;
        }
        if !in_fence && let Some(title) = section_title(line) {
            section = title;
        } else if !in_fence && let Some(entry) = EntryLine::parse(line, section, document) {
            take_description(document.files.entry(entry.path).or_default(), entry.description);
        } else {
            notes.entry(section).or_default().push(line);
        }
    }
    document.preamble = without_blank_ends(&notes.remove(NO_SECTION).unwrap_or_default());
    document.raw_lines.clear();
    for (section, lines) in notes {
        let lines = without_blank_ends(&lines);
        if !lines.is_empty() {
            document.raw_lines.insert(section.to_owned(), lines);
        }
    }
}

/// The header, and the symbols that OpenWolf lists under a file.
pub fn is_generated(line: &str) -> bool {
    let generated = regex!(
        r"^(# anatomy\.md|> Auto-maintained by .*|> Files: \d+ tracked.*|\s+- (fn|class|method|section) `.*` L\d+-\d+.*)\s*$"
    );
    generated.is_match(line)
}

pub fn section_title(line: &str) -> Option<&str> {
    line.trim_end().strip_prefix("## ").filter(|title| title.ends_with('/'))
}

struct EntryLine<'a> {
    path: String,
    description: &'a str,
}

impl<'a> EntryLine<'a> {
    /// A note may look like an entry, so one needs a size or has to name a listed file.
    fn parse(line: &'a str, section: &str, document: &Document) -> Option<Self> {
        if section == NO_SECTION {
            return None;
        }
        let entry =
            regex!(r"^[-*+] `(?<name>.+?)`(?: *(?:—|–|--?|:) *(?<description>.*?))?(?<size> \(~\d+ tok\))?\s*$");
        let parts = entry.captures(line)?;
        let folder = section.strip_prefix("./").unwrap_or(section);
        let path = format!("{folder}{}", &parts["name"]);
        if parts.name("size").is_none() && !document.files.contains_key(&path) {
            return None;
        }
        let description = parts.name("description").map_or("", |found| found.as_str());
        Some(Self { path, description })
    }
}

fn take_description(fields: &mut Fields, written: &str) {
    let is_new = text::one_line(fields.description()) != text::one_line(written);
    // The generated one may linger here after a person has edited the JSON.
    if is_new && !fields.was_generated(written) {
        fields.set("description", written);
        fields.set("source", BY_HAND);
    }
}

fn without_blank_ends(lines: &[&str]) -> Vec<String> {
    let has_text = |line: &&str| !line.trim().is_empty();
    let (Some(first), Some(last)) = (lines.iter().position(has_text), lines.iter().rposition(has_text)) else {
        return Vec::new();
    };
    lines[first..=last].iter().map(|&line| line.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document() -> Document {
        let mut fields = Fields::default();
        fields.set_generated_description("Defines a");
        fields.set("tokens", 12);
        let mut document = Document::default();
        document.files.insert("src/a.rs".to_owned(), fields);
        document
    }

    #[test]
    fn what_was_rendered_is_taken_in_without_a_change() {
        let rendered = render(&document());
        assert!(
            rendered.ends_with("\n## src/\n\n- `a.rs` — Defines a (~12 tok)\n"),
            "{rendered}"
        );
        let mut read_back = document();
        take_in(&rendered, &mut read_back);
        assert!(read_back == document());
    }

    #[test]
    fn an_edited_description_becomes_a_persons_and_other_lines_become_notes() {
        let mut document = document();
        take_in(
            "Read me.\n\n## src/\n\n* `a.rs`: Splits bills\n- `cents` are whole\n```\n## not/\n```\n\n",
            &mut document,
        );
        assert_eq!(document.files["src/a.rs"].description(), "Splits bills");
        assert!(document.files["src/a.rs"].is_described_by_hand());
        assert_eq!(document.preamble, ["Read me."]);
        assert_eq!(
            document.raw_lines["src/"],
            ["- `cents` are whole", "```", "## not/", "```"]
        );
    }
}
