//! Markdown. A heading is a symbol that spans its whole section.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::lines::Lines;
use crate::syntax::collector::{Collector, Definition};
use crate::syntax::facts::SymbolId;
use crate::syntax::languages::Language;
use crate::syntax::symbol::Kind;
use crate::text;

struct Heading {
    level: HeadingLevel,
    title: String,
    bytes: Range<usize>,
}

pub fn read_file(out: &mut Collector, _: &Language) {
    let text = out.text();
    let lines = Lines::of(text);
    let headings = headings(text);
    let mut open: Vec<(HeadingLevel, SymbolId)> = Vec::new();
    for (position, heading) in headings.iter().enumerate() {
        let next = headings[position + 1..].iter().find(|next| next.level <= heading.level);
        let section = &text[..next.map_or(text.len(), |next| next.bytes.start)];
        let definition = Definition {
            kind: Kind::Heading,
            name: &heading.title,
            name_at: lines.span(heading.bytes.clone()),
            whole: lines.span(heading.bytes.start..section.trim_end().len()),
            body_start: None,
            owner: "",
        };
        open.retain(|(level, _)| *level < heading.level);
        if let Some(symbol) = out.define_in(open.last().map(|(_, parent)| *parent), definition) {
            open.push((heading.level, symbol));
        }
    }
}

fn headings(text: &str) -> Vec<Heading> {
    let start = body_start(text);
    let mut headings = Vec::new();
    let mut current: Option<Heading> = None;
    for (event, bytes) in Parser::new_ext(&text[start..], Options::ENABLE_TABLES).into_offset_iter() {
        match (event, &mut current) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                current = Some(Heading {
                    level,
                    title: String::new(),
                    bytes: start + bytes.start..start + bytes.end,
                });
            }
            (Event::Text(words) | Event::Code(words), Some(heading)) => heading.title.push_str(&words),
            (Event::SoftBreak | Event::HardBreak, Some(heading)) => heading.title.push(' '),
            (Event::End(TagEnd::Heading(_)), Some(heading)) => {
                drop_anchor(&mut heading.title);
                headings.extend(current.take());
            }
            _ => {}
        }
    }
    headings
}

/// After a byte order mark and front matter. The parser's own rule for front matter applies in mid-file too.
fn body_start(text: &str) -> usize {
    let content = text::without_bom(text);
    let start = text.len() - content.len();
    let mut lines = content.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| matches!(line.trim_end(), "---" | "+++")) else {
        return start;
    };
    let mut end = start + opening.len();
    for line in lines {
        end += line.len();
        if line.trim_end() == opening.trim_end() {
            return end;
        }
    }
    start
}

/// As in `Install {#install}`.
fn drop_anchor(title: &mut String) {
    if title.ends_with('}')
        && let Some(anchor) = title.rfind("{#")
    {
        title.truncate(anchor);
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::readers::testing::symbols;

    #[test]
    fn a_heading_spans_its_section_and_holds_the_deeper_ones() {
        let text = "# Guide\n\n### The `run` *call* {#run}\ntext\n\nSetup\n-----\nmore\n\n# End\n";
        assert_eq!(
            symbols("a.md", text),
            "heading Guide 1-8, heading Guide.The run call 3-4, heading Guide.Setup 6-8, heading End 10-10"
        );
    }

    #[test]
    fn front_matter_and_code_hold_no_headings() {
        let text =
            "\u{feff}---\r\n# note\r\ntitle: x\r\n---\r\n```sh\r\n# comment\r\n```\r\n\r\n    # code\r\n# Real\r\n";
        assert_eq!(symbols("a.md", text), "heading Real 10-10");
    }

    #[test]
    fn rules_in_the_middle_are_no_front_matter() {
        assert_eq!(symbols("a.md", "a\n\n---\n# One\n\n---\n"), "heading One 4-6");
    }
}
