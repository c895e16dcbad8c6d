//! Comments and sentences in a stretch of source. An edit is a fragment that no grammar would parse.

use std::ops::Range;

use crate::text::is_listed;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Including strings without a space, such as a module's name.
    Code,
    /// A string of several words.
    Sentence,
    Comment,
    Document,
}

/// The stretches that are not code.
pub fn places(path: &str, source: &str) -> Vec<(Range<usize>, Place)> {
    let extension = path.rsplit(['.', '/']).next().unwrap_or_default().to_lowercase();
    let is = |list: &str| is_listed(list, &extension);
    if is("md markdown mdx rst adoc") {
        return vec![(0..source.len(), Place::Document)];
    }
    let is_scripted = is(
        "py pyi ipynb rb rake sh bash zsh pl r ex exs yml yaml toml ini cfg conf txt env dockerfile makefile gemfile",
    );
    let openers = [
        ("#", "\n", is_scripted || is("php tf")),
        ("//", "\n", !is_scripted && !is("css sql html xml")),
        ("--", "\n", is("sql lua hs")),
        ("/*", "*/", !is_scripted),
        ("<!--", "-->", !is_scripted),
    ];
    // In these, a string is a command or a setting, not a message.
    let has_messages = !is("json yml yaml toml ini sh bash zsh html xml vue dockerfile makefile");
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(first) = source[at..].chars().next() {
        let (rest, line_so_far) = (&source[at..], source[..at].trim_end_matches(' '));
        let until = |skip: usize, closer: &str| {
            rest[skip..]
                .find(closer)
                .map_or(rest.len(), |end| skip + end + closer.len())
        };
        let starts_line = line_so_far.is_empty() || line_so_far.ends_with('\n');
        let is_glued = first == '#' && (!starts_line && !source[..at].ends_with(' ') || rest.starts_with("#["))
            || first == '/' && source[..at].ends_with(':');
        let opener = openers
            .iter()
            .find(|(opener, _, applies)| *applies && !is_glued && rest.starts_with(opener));
        let (length, place) = match opener {
            Some((opener, closer, _)) => (until(opener.len(), closer), Place::Comment),
            // The inside of a block comment that began before the fragment.
            None if starts_line && !is_scripted && rest.starts_with("* ") && !rest.starts_with("* {") => {
                (until(1, "\n"), Place::Comment)
            }
            None if rest.starts_with("\"\"\"") || rest.starts_with("'''") => (
                until(3, &rest[..3]),
                if starts_line { Place::Comment } else { Place::Sentence },
            ),
            None => match string_length(rest).map(|length| &rest[..length]) {
                Some(string) if has_messages && string.contains(' ') && !string.contains(['{', '<']) => {
                    (string.len(), Place::Sentence)
                }
                string => (string.map_or(first.len_utf8(), str::len), Place::Code),
            },
        };
        found.extend((place != Place::Code).then_some((at..at + length, place)));
        at += length;
    }
    found
}

/// `None` unless a string starts here and ends on this line.
fn string_length(rest: &str) -> Option<usize> {
    let quote = rest.chars().next().filter(|first| "\"'`".contains(*first))?;
    let mut is_escaped = false;
    let mut inside = rest.char_indices().skip(1).take(2000).take_while(|&(_, c)| c != '\n');
    let (end, _) = inside.find(|&(_, c)| {
        !std::mem::replace(&mut is_escaped, false)
            && (c == quote || {
                is_escaped = c == '\\';
                false
            })
    })?;
    // A Rust lifetime opens no string.
    (quote != '\'' || !rest[end + 1..].starts_with(char::is_alphabetic)).then_some(end + 1)
}
