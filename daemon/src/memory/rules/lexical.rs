//! Comments and sentences in a stretch of source. An edit is a fragment that no grammar would parse.

use std::ops::Range;

const DOCUMENTS: &[&str] = &["md", "markdown", "mdx", "rst", "adoc"];
/// Their comments start with `#`, and they have no block comments.
#[rustfmt::skip]
const SCRIPTS: &[&str] = &[
    "py", "pyi", "ipynb", "rb", "rake", "sh", "bash", "zsh", "pl", "r", "ex", "exs", "yml", "yaml", "toml", "ini",
    "cfg", "conf", "txt", "env", "dockerfile", "makefile", "gemfile",
];
/// In these, a string is a command or a setting, not a message.
#[rustfmt::skip]
const WITHOUT_MESSAGES: &[&str] = &[
    "json", "yml", "yaml", "toml", "ini", "sh", "bash", "zsh", "html", "xml", "vue", "dockerfile", "makefile",
];
const LONGEST_STRING: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// Including strings without a space, such as a module's name.
    Code,
    /// A string of several words.
    Sentence,
    Comment,
    Document,
}

/// The stretches that are not code, in order.
pub struct Places(Vec<(Range<usize>, Place)>);

impl Places {
    pub fn at(&self, byte: usize) -> Place {
        let first_not_before = self.0.partition_point(|(bytes, _)| bytes.end <= byte);
        match self.0.get(first_not_before) {
            Some((bytes, place)) if bytes.contains(&byte) => *place,
            _ => Place::Code,
        }
    }
}

fn extension_of(path: &str) -> String {
    path.rsplit(['.', '/']).next().unwrap_or_default().to_lowercase()
}

pub fn is_document(path: &str) -> bool {
    DOCUMENTS.contains(&extension_of(path).as_str())
}

pub fn without_comments(path: &str, source: &str) -> String {
    let mut code = String::new();
    let mut taken = 0;
    for (bytes, place) in places(path, source).0 {
        if place == Place::Comment {
            code.extend([&source[taken..bytes.start], "\n"]);
            taken = bytes.end;
        }
    }
    code + &source[taken..]
}

pub fn places(path: &str, source: &str) -> Places {
    if is_document(path) {
        return Places(vec![(0..source.len(), Place::Document)]);
    }
    let syntax = Syntax::of(&extension_of(path));
    let mut found = Vec::new();
    let mut at = 0;
    while at < source.len() {
        let (before, rest) = source.split_at(at);
        let Stretch { length, place } = syntax.next_stretch(before, rest);
        if place != Place::Code {
            found.push((at..at + length, place));
        }
        at += length;
    }
    Places(found)
}

struct Stretch {
    length: usize,
    place: Place,
}

#[derive(Clone, Copy)]
struct Delimiters<'a> {
    open: &'a str,
    close: &'a str,
}

impl<'a> Delimiters<'a> {
    const fn new(open: &'a str, close: &'a str) -> Self {
        Self { open, close }
    }

    /// `rest` starts with the opener. What is never closed runs to the end.
    fn enclose(self, rest: &str, place: Place) -> Stretch {
        let length = match rest[self.open.len()..].find(self.close) {
            Some(inside) => self.open.len() + inside + self.close.len(),
            None => rest.len(),
        };
        Stretch { length, place }
    }
}

/// As much of a language's syntax as a file's extension tells.
struct Syntax {
    comments: Vec<Delimiters<'static>>,
    has_block_comments: bool,
    has_messages: bool,
}

impl Syntax {
    fn of(extension: &str) -> Self {
        let is_script = SCRIPTS.contains(&extension);
        let mut comments = Vec::new();
        if is_script || matches!(extension, "php" | "tf") {
            comments.push(Delimiters::new("#", "\n"));
        }
        if !is_script && !matches!(extension, "css" | "sql" | "html" | "xml") {
            comments.push(Delimiters::new("//", "\n"));
        }
        if matches!(extension, "sql" | "lua" | "hs") {
            comments.push(Delimiters::new("--", "\n"));
        }
        if !is_script {
            comments.extend([Delimiters::new("/*", "*/"), Delimiters::new("<!--", "-->")]);
        }
        Self {
            comments,
            has_block_comments: !is_script,
            has_messages: !WITHOUT_MESSAGES.contains(&extension),
        }
    }

    /// A comment, a string or one character of code, from the start of `rest`.
    fn next_stretch(&self, before: &str, rest: &str) -> Stretch {
        if let Some(comment) = self.comments.iter().find(|comment| rest.starts_with(comment.open))
            && !only_looks_like_comment(before, rest)
        {
            return comment.enclose(rest, Place::Comment);
        }
        // The inside of a block comment that began before the fragment.
        if self.has_block_comments && rest.starts_with("* ") && !rest.starts_with("* {") && is_line_start(before) {
            return Delimiters::new("*", "\n").enclose(rest, Place::Comment);
        }
        if rest.starts_with("\"\"\"") || rest.starts_with("'''") {
            let is_docstring = is_line_start(before);
            let place = if is_docstring { Place::Comment } else { Place::Sentence };
            return Delimiters::new(&rest[..3], &rest[..3]).enclose(rest, place);
        }
        let (length, place) = match string_at(rest) {
            Some(string) if self.is_message(string) => (string.len(), Place::Sentence),
            Some(string) => (string.len(), Place::Code),
            None => (rest.ceil_char_boundary(1), Place::Code),
        };
        Stretch { length, place }
    }

    /// A template or a piece of markup is code.
    fn is_message(&self, string: &str) -> bool {
        self.has_messages && string.contains(' ') && !string.contains(['{', '<'])
    }
}

fn is_line_start(before: &str) -> bool {
    let before_indent = before.trim_end_matches(' ');
    before_indent.is_empty() || before_indent.ends_with('\n')
}

/// As in `$#`, `#[attribute]` and `https://`.
fn only_looks_like_comment(before: &str, rest: &str) -> bool {
    if rest.starts_with('#') {
        let is_glued = !is_line_start(before) && !before.ends_with(' ');
        return is_glued || rest.starts_with("#[");
    }
    rest.starts_with('/') && before.ends_with(':')
}

/// With its quotes. `None` unless a string starts here and ends on this line.
fn string_at(rest: &str) -> Option<&str> {
    let quote = rest.chars().next().filter(|first| matches!(first, '"' | '\'' | '`'))?;
    let mut is_escaped = false;
    for (at, c) in rest.char_indices().skip(1).take(LONGEST_STRING) {
        if c == '\n' {
            return None;
        }
        if c == quote && !is_escaped {
            let (string, after) = rest.split_at(at + 1);
            let is_rust_lifetime = quote == '\'' && after.starts_with(char::is_alphabetic);
            return if is_rust_lifetime { None } else { Some(string) };
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_depends_on_the_files_language() {
        let cases = [
            ("a.py", "x = 1 # HERE", Place::Comment),
            ("a.py", "x = 1 // HERE", Place::Code),
            ("a.py", "  '''Doc\nHERE'''", Place::Comment),
            ("a.js", "get(https://HERE)", Place::Code),
            ("a.js", " * HERE\n */", Place::Comment),
            ("a.js", r#"say("a \" HERE")"#, Place::Sentence),
            ("a.js", "say('a b'); HERE", Place::Code),
            ("a.sh", "run 'a HERE'", Place::Code),
            ("a.rs", "f::<'a, HERE, 'b>", Place::Code),
            ("a.md", "HERE", Place::Document),
        ];
        for (path, source, place) in cases {
            assert_eq!(places(path, source).at(source.find("HERE").unwrap()), place, "{source}");
        }
    }
}
