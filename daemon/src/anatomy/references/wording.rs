//! The answer to `refs` as text, within a budget of tokens.

use std::fmt::Write;
use std::path::Path;

use super::answer::{Place, Reference, Uses};
use crate::anatomy::current::Content;
use crate::anatomy::role::Role;
use crate::error::OrWarn;
use crate::syntax::Kind;
use crate::text::{self, count};

/// More lines than this never fit with their code, so their files are not opened.
const MOST_WITH_CODE: usize = 50;
const LONGEST_CODE: usize = 100;
const LONGEST_NAME: usize = 80;
/// Kept free for a line that counts what was left out.
const REMAINDER_TOKENS: i64 = 20;

impl Uses {
    /// Each use comes with its code if all of them fit so.
    pub fn text(&self, root: &Path, asked: &str, budget: i64) -> String {
        let asked = text::clip(asked, LONGEST_NAME);
        if self.ambiguous {
            let heading = format!(
                "{asked} has {} definitions. Choose one as PATH:LINE or PATH:NAME:\n",
                self.definitions.len()
            );
            return choices(heading, &self.definitions, budget);
        }
        let (certain, possible): (Vec<&Reference>, Vec<&Reference>) = self.references.iter().partition(|it| it.certain);
        let mut out = self.heading(&asked, certain.len(), possible.len());
        let sections = [("Certain:\n", certain), ("Possible:\n", possible)];
        if self.references.len() <= MOST_WITH_CODE {
            let mut full = out.clone();
            for (title, references) in sections.iter().filter(|(_, references)| !references.is_empty()) {
                full.extend([title, with_code(root, references).as_str()]);
            }
            if text::tokens(&full) <= budget {
                return full;
            }
        }
        let [(certain_title, certain), (possible_title, possible)] = &sections;
        // The certain ones must leave some room for the possible ones.
        let reserved = text::tokens(&listing(possible, budget / 4));
        for (title, references, kept_free) in [(certain_title, certain, reserved), (possible_title, possible, 0)] {
            if !references.is_empty() {
                out += title;
                out += &listing(
                    references,
                    budget - text::tokens(&out) - kept_free - text::tokens(possible_title),
                );
            }
        }
        out
    }

    fn heading(&self, asked: &str, certain: usize, possible: usize) -> String {
        let Some(first) = self.definitions.first() else {
            return format!(
                "The project does not define {asked}. It has {} of that name.\n",
                count(possible, "use")
            );
        };
        let mut heading = first.label();
        if self.definitions.len() > 1 {
            _ = write!(heading, " and {}", count(self.definitions.len() - 1, "more definition"));
        }
        if self.is_around_the_line {
            heading += ", which holds that line";
        }
        match (certain, possible) {
            (0, 0) => format!("{heading}: no uses found.\n"),
            (_, 0) => format!("{heading}: {}.\n", count(certain, "use")),
            _ => format!("{heading}: {certain} certain, {possible} possible.\n"),
        }
    }
}

impl Place {
    pub fn label(&self) -> String {
        format!("{}:{} {} {}", self.path, self.line, self.kind.name(), self.name)
    }
}

fn choices(mut out: String, definitions: &[Place], budget: i64) -> String {
    let mut definitions: Vec<&Place> = definitions.iter().collect();
    definitions.sort_by_key(|place| (Role::of(&place.path) != Role::Source, place.kind == Kind::Field));
    // Overloads are one choice.
    definitions.dedup_by(|later, first| (&later.path, &later.name) == (&first.path, &first.name));
    let mut used = text::tokens(&out) + REMAINDER_TOKENS;
    for (position, place) in definitions.iter().enumerate() {
        let line = format!("{}\n", place.label());
        used += text::tokens(&line);
        if used > budget {
            _ = writeln!(
                out,
                "and {} more; narrow it as Owner.name, or use --json",
                definitions.len() - position
            );
            break;
        }
        out += &line;
    }
    out
}

/// By file, with tests last.
fn by_file<'a>(references: &'a [&'a Reference]) -> Vec<&'a [&'a Reference]> {
    let mut files: Vec<_> = references.chunk_by(|a, b| a.path == b.path).collect();
    files.sort_by_cached_key(|file| Role::of(&file[0].path) == Role::Test);
    files
}

fn with_code(root: &Path, references: &[&Reference]) -> String {
    let mut out = String::new();
    for file in by_file(references) {
        let path = &file[0].path;
        let content = Content::read(root, path).or_warn("cannot quote a use").flatten();
        let lines: Vec<&str> = content.iter().flat_map(|content| content.text.lines()).collect();
        _ = writeln!(out, "{path}");
        for reference in file {
            let code = lines.get(reference.line as usize - 1).copied().unwrap_or("");
            let code = text::one_line(text::without_bom(code));
            _ = write!(out, "  {}", reference.line);
            if let Some(symbol) = &reference.symbol {
                _ = write!(out, " in {symbol}");
            }
            _ = writeln!(out, ": {}", text::clip(&code, LONGEST_CODE));
        }
    }
    out
}

/// A line to a file, as in `src/a.ts: 3; 14, 20 in Job.run`, and a count of what does not fit.
pub fn listing(references: &[&Reference], budget: i64) -> String {
    let mut out = String::new();
    let mut used = REMAINDER_TOKENS;
    let mut shown = 0;
    let files = by_file(references);
    for (position, file) in files.iter().enumerate() {
        let mut separator = format!("{}: ", file[0].path);
        for group in file.chunk_by(|a, b| a.symbol == b.symbol) {
            let ending = group[0]
                .symbol
                .as_ref()
                .map_or(String::new(), |symbol| format!(" in {symbol}"));
            for (place, reference) in group.iter().enumerate() {
                let piece = format!("{separator}{}", reference.line);
                used += text::tokens(&piece) + if place == 0 { text::tokens(&ending) } else { 0 };
                if used > budget {
                    out += if place == 0 { "" } else { &ending };
                    out += if out.is_empty() || out.ends_with('\n') {
                        ""
                    } else {
                        "\n"
                    };
                    let in_files = count(files.len() - position, "file");
                    _ = writeln!(
                        out,
                        "and {} more in {in_files}; --json has all",
                        references.len() - shown
                    );
                    return out;
                }
                out += &piece;
                shown += 1;
                ", ".clone_into(&mut separator);
            }
            out += &ending;
            "; ".clone_into(&mut separator);
        }
        out.push('\n');
        used += 1;
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reference(path: &str, line: i64, symbol: Option<&str>) -> Reference {
        Reference {
            path: path.to_owned(),
            line,
            certain: true,
            is_call: true,
            symbol: symbol.map(str::to_owned),
        }
    }

    #[test]
    fn a_listing_groups_lines_by_symbol_and_counts_exactly_what_it_leaves_out() {
        let references = [
            reference("a.test.ts", 9, None),
            reference("b.ts", 3, None),
            reference("b.ts", 14, Some("Job.run")),
            reference("b.ts", 20, Some("Job.run")),
        ];
        let references: Vec<&Reference> = references.iter().collect();
        assert_eq!(listing(&references, 100), "b.ts: 3; 14, 20 in Job.run\na.test.ts: 9\n");
        assert_eq!(
            listing(&references, 28),
            "b.ts: 3; 14 in Job.run\nand 2 more in 2 files; --json has all\n"
        );
    }
}
