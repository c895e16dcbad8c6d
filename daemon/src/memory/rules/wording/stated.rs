//! The explicit form of a ban, which works beside prose in any language: (ban: `eval(`), (ban command: `npm`).

use super::things;
use crate::memory::rules::reading::{Ban, Reading};
use crate::text::regex;

/// Takes in the marked bans, and returns the entry without them.
pub fn take_bans(reading: &mut Reading, entry: &str) -> String {
    let mark = regex!(
        r"(?xi) [(\[（] \x20* ban(?:s|ned)? (?: [\x20_-] (?<kind>text|command|path)s? )? \x20* [:：]
                (?<list> (?: ``.+?`` | `[^`]+` | \([^()`]*\) | [^`()\]）] )+ ) [)\]）]"
    );
    let rest = mark.replace_all(entry, |found: &regex::Captures| {
        let kind = found
            .name("kind")
            .map_or(String::new(), |kind| kind.as_str().to_lowercase());
        for item in items(&found["list"]) {
            if kind == "command" || kind.is_empty() && things::is_command(item) {
                reading.ban(Ban::Command(item.to_owned()));
            }
            match kind.as_str() {
                "command" => {}
                "path" => reading.ban(Ban::Path(item.to_owned())),
                _ => reading.ban(Ban::Text(item.to_owned())),
            }
        }
        ""
    });
    rest.into_owned()
}

/// Its code spans, or without any, what stands between its commas.
fn items(list: &str) -> Vec<&str> {
    if !list.contains('`') {
        return list.split([',', '，']).map(str::trim).collect();
    }
    let spans = regex!(r"``(.+?)``|`([^`]+)`").captures_iter(list);
    spans.map(|span| span.extract::<1>().1[0].trim()).collect()
}

/// As it is written in an entry.
pub fn marked(ban: &Ban) -> String {
    let (kind, item) = match ban {
        Ban::Text(text) => ("ban", text),
        Ban::Command(command) => ("ban command", command),
        Ban::Path(glob) => ("ban path", glob),
    };
    if item.contains('`') {
        format!("({kind}: `` {item} ``)")
    } else {
        format!("({kind}: `{item}`)")
    }
}
