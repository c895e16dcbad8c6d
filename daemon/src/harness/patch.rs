//! The `*** Begin Patch` format of Codex and OpenCode.

use std::path::Path;

use crate::harness::event::FileEdit;

/// Context lines go into both sides, where they show whether a changed line is inside a comment.
pub fn edits(patch: &str, cwd: &Path) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = Vec::new();
    for line in patch.lines() {
        if let Some((verb, path)) = line.strip_prefix("*** ").and_then(|header| header.split_once(": ")) {
            edits.push(FileEdit::replacing(cwd.join(path.trim()), []));
            if verb == "Add File" {
                edits
                    .last_mut()
                    .into_iter()
                    .for_each(|edit| edit.changes.push((None, String::new())));
            }
            continue;
        }
        let Some(changes) = edits
            .last_mut()
            .map(|edit| &mut edit.changes)
            .filter(|_| !line.starts_with("*** "))
        else {
            continue;
        };
        if changes.is_empty() || line.starts_with("@@") {
            changes.push((Some(String::new()), String::new()));
        }
        if let (Some((before, after)), Some((mark @ (" " | "+" | "-"), text))) =
            (changes.last_mut(), line.split_at_checked(1))
        {
            let sides = before
                .as_mut()
                .filter(|_| mark != "+")
                .into_iter()
                .chain((mark != "-").then_some(after));
            sides.for_each(|side| side.extend([text, "\n"]));
        }
    }
    edits
}
