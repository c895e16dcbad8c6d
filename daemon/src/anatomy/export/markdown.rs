//! `anatomy.md`: rendering it, and taking in what people wrote in it.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Document, mark_of, string};
use crate::text::{self, regex};

/// The section that lists a path, and its name there.
pub fn place(path: &str) -> (String, &str) {
    let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
    (format!("{folder}/"), name)
}

pub fn render(document: &Document) -> String {
    let number = |key| document.meta.get(key).and_then(serde_json::Value::as_u64).unwrap_or(0);
    let mut out = format!(
        "# anatomy.md\n\n> Auto-maintained by OpenWolf. Last scanned: {}\n> Files: {} tracked | Anatomy hits: {} | Misses: {}\n",
        string(&document.meta, "lastScanned"),
        document.files.len(),
        number("hits"),
        number("misses")
    );
    let mut sections: BTreeMap<String, Vec<String>> = document
        .raw_lines
        .keys()
        .map(|section| (section.clone(), Vec::new()))
        .collect();
    for (path, entry) in &document.files {
        let (section, name) = place(path);
        let description = Some(text::one_line(string(entry, "description"))).filter(|text| !text.is_empty());
        let tokens = entry.get("tokens").and_then(serde_json::Value::as_u64).unwrap_or(0);
        let line = format!(
            "- `{name}`{} (~{tokens} tok)",
            description.map(|text| format!(" — {text}")).unwrap_or_default()
        );
        sections.entry(section).or_default().push(line);
    }
    let paragraph =
        |out: &mut String, lines: &[String]| _ = (!lines.is_empty()).then(|| write!(out, "\n{}\n", lines.join("\n")));
    paragraph(&mut out, &document.preamble);
    for (section, entries) in &sections {
        _ = write!(out, "\n## {section}\n");
        paragraph(&mut out, document.raw_lines.get(section).map_or(&[], Vec::as_slice));
        paragraph(&mut out, entries);
    }
    out
}

/// Descriptions that differ become hand-written ones, and every line that is not ours becomes a note.
pub fn take_in(markdown: &str, document: &mut Document) {
    let ours = regex!(
        r"^(# anatomy\.md|> Auto-maintained by .*|> Files: \d+ tracked.*|\s+- (fn|class|method|section) `.*` L\d+-\d+.*)\s*$"
    );
    let entry = regex!(r"^[-*+] `(.+?)`(?: *(?:—|–|--?|:) *(.*?))?( \(~\d+ tok\))?\s*$");
    let mut notes: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    let (mut section, mut in_fence) = ("", false);
    for line in text::without_bom(markdown).lines().filter(|line| !ours.is_match(line)) {
        in_fence ^= line.trim_start().starts_with("```");
        if let Some(folder) = line
            .trim_end()
            .strip_prefix("## ")
            .filter(|title| title.ends_with('/') && !in_fence)
        {
            section = folder;
            continue;
        }
        let parts = entry.captures(line).filter(|_| !section.is_empty() && !in_fence);
        let listed = parts.map(|parts| {
            (
                format!("{}{}", section.strip_prefix("./").unwrap_or(section), &parts[1]),
                parts,
            )
        });
        match listed.filter(|(path, parts)| parts.get(3).is_some() || document.files.contains_key(path)) {
            Some((path, parts)) => {
                let written = parts.get(2).map_or("", |text| text.as_str());
                let fields = document.files.entry(path).or_default();
                if text::one_line(string(fields, "description")) != text::one_line(written)
                    && string(fields, "generated") != mark_of(written)
                {
                    fields.insert("description".into(), written.into());
                    fields.insert("source".into(), "md-import".into());
                }
            }
            None => notes.entry(section).or_default().push(line.to_owned()),
        }
    }
    for lines in notes.values_mut() {
        lines.truncate(
            lines
                .iter()
                .rposition(|line| !line.trim().is_empty())
                .map_or(0, |last| last + 1),
        );
        lines.drain(..lines.iter().take_while(|line| line.trim().is_empty()).count());
    }
    document.preamble = notes.remove("").unwrap_or_default();
    document.raw_lines = notes
        .into_iter()
        .filter(|(_, lines)| !lines.is_empty())
        .map(|(section, lines)| (section.to_owned(), lines))
        .collect();
}
