//! Copilot CLI groups the output of a long search by file, before any hook sees it. This undoes that.

use std::fmt::Write;

use crate::text::regex;

/// As `path:12:text` or `path:text`. `None` for any other output, and for one from which matches were left out.
pub fn as_printed(output: &str) -> Option<String> {
    let mut lines = output.lines();
    let heading = regex!(r"^\[grep content: (?<matches>\d+) matches across \d+ file\(s\)(?: under (?<folder>.+))?\]$");
    let heading = heading.captures(lines.next()?)?;
    let folder = heading
        .name("folder")
        .map(|folder| folder.as_str().trim_end_matches('/'));

    let mut printed = String::new();
    let mut path = None;
    for line in lines.filter(|line| !line.is_empty()) {
        if let Some(found) = regex!(r"^  (?<number>\d+:)? ").captures(line) {
            let number = found.name("number").map_or("", |number| number.as_str());
            writeln!(printed, "{}:{number}{}", path.as_ref()?, &line[found[0].len()..]).ok()?;
            continue;
        }
        let name = &regex!(r"^(.+) \(\d+ match\(es\)\):$").captures(line)?[1];
        path = Some(folder.map_or_else(|| name.to_owned(), |folder| format!("{folder}/{name}")));
    }
    let is_whole = heading.name("matches")?.as_str().parse() == Ok(printed.lines().count());
    is_whole.then_some(printed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_get_their_paths_back_unless_some_are_missing() {
        let grouped = |matches: u8, first: &str| {
            let heading = format!("[grep content: {matches} matches across 2 file(s) under src]");
            format!("{heading}\n\na.py (1 match(es)):\n{first}\n\nb/c.py (1 match(es)):\n  7: two")
        };
        let printed = as_printed(&grouped(2, "  12: one: 1"));
        assert_eq!(printed.unwrap(), "src/a.py:12:one: 1\nsrc/b/c.py:7:two\n");
        assert!(as_printed(&grouped(2, "   one")).unwrap().starts_with("src/a.py:one\n"));
        assert_eq!(as_printed(&grouped(3, "  12: one")), None);
        assert_eq!(as_printed(&grouped(2, "... more")), None);
        assert_eq!(as_printed("src/a.py:12:one"), None);
    }
}
