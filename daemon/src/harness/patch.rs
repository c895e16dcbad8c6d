//! The `*** Begin Patch` format, which several agents' edit tools take.

use std::path::Path;

use super::event::{FileEdit, TextChange};

/// Context lines go into both sides, where they show whether a changed line is inside a comment.
pub fn edits(patch: &str, cwd: &Path) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = Vec::new();
    for line in patch.lines() {
        if let Some(header) = line.strip_prefix("*** ") {
            edits.extend(edit_opened_by(header, cwd));
        } else if let Some(edit) = edits.last_mut() {
            add_line(edit, line);
        }
    }
    edits
}

/// `None` for a header that names no file, such as `End Patch`.
fn edit_opened_by(header: &str, cwd: &Path) -> Option<FileEdit> {
    let (verb, path) = header.split_once(": ")?;
    let path = cwd.join(path.trim());
    if verb == "Add File" {
        Some(FileEdit::whole(path, ""))
    } else {
        Some(FileEdit::replacing(path, []))
    }
}

fn add_line(edit: &mut FileEdit, line: &str) {
    if edit.changes.is_empty() || line.starts_with("@@") {
        edit.changes.push(TextChange::replacing("", ""));
    }
    let Some(TextChange { before, after }) = edit.changes.last_mut() else {
        return;
    };
    let Some((mark, text)) = line.split_at_checked(1) else {
        return;
    };
    if let (" " | "-", Some(before)) = (mark, before) {
        before.extend([text, "\n"]);
    }
    if let " " | "+" = mark {
        after.extend([text, "\n"]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_file_is_whole_and_each_hunk_of_another_has_its_context_on_both_sides() {
        let patch = "*** Begin Patch\n*** Add File: a\n+new\n*** Update File: b\n@@\n kept\n-old\n+new\n@@\n-gone\n*** End Patch";
        let edits = edits(patch, Path::new("app"));
        assert_eq!(
            (&*edits[0].path, edits[0].whole_text()),
            (Path::new("app/a"), Some("new\n"))
        );
        let hunks = [("kept\nold\n", "kept\nnew\n"), ("gone\n", "")];
        assert_eq!(edits[1].changes, FileEdit::replacing("b".into(), hunks).changes);
    }
}
