//! Reading and writing lines of output, as every condenser does.

use crate::text::regex;

pub const REPEAT_FOR_ALL: &str = "Repeat this call to get everything.";

/// A complaint from the shell or from a tool, as opposed to its output.
pub fn is_tool_error(line: &str) -> bool {
    regex!(
        r"(?x) ^ (?: (?:/\S*/)? (?: [efz]?grep|rg|cat|bat|head|tail|sed|nl|ls|find|fd|xargs|sort|jq|git|(?:ba|z|da)?sh|cd ) :\x20
                   | (?: fatal|error|warning ) :\x20
                   | Binary\x20file\x20.*\x20matches $ )
             | ^ [^:]+ :\x20 (?: Permission\x20denied | No\x20such\x20file\x20or\x20directory | binary\x20file\x20matches )"
    )
    .is_match(line)
}

/// A path as its folder, with the final separator, and its name.
pub fn split_path(path: &str) -> (&str, &str) {
    let last_separator = path.trim_end_matches('/').rfind(['/', '\\']);
    path.split_at(last_separator.map_or(0, |at| at + 1))
}

pub fn push_line(out: &mut String, line: &str) {
    out.push_str(line);
    out.push('\n');
}

pub fn push_lines(out: &mut String, lines: &[impl AsRef<str>]) {
    for line in lines {
        push_line(out, line.as_ref());
    }
}

pub fn to_owned(lines: &[&str]) -> Vec<String> {
    lines.iter().map(|&line| line.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_is_told_from_a_line_that_only_mentions_one() {
        assert!(is_tool_error("/usr/bin/grep: x: Is a directory"));
        assert!(is_tool_error("secret.txt: Permission denied"));
        assert!(!is_tool_error("a.rs:3:    error: String,"));
    }

    #[test]
    fn a_folder_keeps_its_own_slash_when_split_from_its_parent() {
        assert_eq!(split_path("a/b/"), ("a/", "b/"));
        assert_eq!(split_path(r"a\b.rs"), (r"a\", "b.rs"));
        assert_eq!(split_path("b.rs"), ("", "b.rs"));
    }
}
