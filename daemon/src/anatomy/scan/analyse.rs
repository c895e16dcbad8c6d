//! Everything that the index knows about one file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use super::exclusions;
use super::sweep::Suspect;
use crate::anatomy::index::Symbol;
use crate::anatomy::{describe, role, terms};
use crate::project::files;
use crate::syntax::{self, Language, Outline, TimeLimit};
use crate::text;

const LARGEST_PARSED: usize = 1 << 20;
const PARSE_LIMIT: Duration = Duration::from_secs(2);
const CHARS_PER_PROSE_TOKEN: f64 = 4.0;

#[derive(Default)]
pub struct Analysis {
    pub hash: String,
    pub is_hidden: bool,
    pub tokens: i64,
    pub lines: i64,
    pub description: String,
    pub is_described_by_hand: bool,
    pub was_parsed: bool,
    pub unparsed: Option<&'static str>,
    pub symbols: String,
    pub imports: String,
    pub search_tokens: String,
}

/// `None` if only the file's metadata has changed.
pub fn analyse(
    root: &Path,
    file: &Suspect,
    hand_description: Option<&String>,
    crashes_parser: bool,
) -> io::Result<Option<Analysis>> {
    let (path, full_path) = (file.path.as_str(), root.join(&file.path));
    let mut bytes = Vec::with_capacity((file.stamp.size as usize).min(LARGEST_PARSED) + 1);
    File::open(&full_path)?
        .take(LARGEST_PARSED as u64 + 1)
        .read_to_end(&mut bytes)?;
    let is_large = bytes.len() > LARGEST_PARSED;
    let hash = if is_large {
        files::hash(&full_path)?
    } else {
        text::short_hash(&bytes)
    };
    if file
        .known
        .as_ref()
        .is_some_and(|known| known.hash == hash && known.hand_description.as_ref() == hand_description)
    {
        return Ok(None);
    }
    if exclusions::hides(path, &bytes) {
        return Ok(Some(Analysis {
            hash,
            is_hidden: true,
            ..Analysis::default()
        }));
    }
    let text = String::from_utf8_lossy(if is_large { &[] } else { &bytes });
    let language = Language::of(path);
    let outline = match language {
        None => Ok(Outline::default()),
        Some(_) if is_large => Err("it is over 1 MiB"),
        Some(_) if crashes_parser => Err("it crashed the parser"),
        Some(language) => {
            syntax::outline(language, &text, TimeLimit::of(PARSE_LIMIT)).ok_or("it took too long to parse")
        }
    };
    let unparsed = outline.as_ref().err().copied();
    let Outline { symbols, imports } = outline.unwrap_or_default();
    let description = match hand_description {
        Some(written) => written.clone(),
        None if is_large => format!("{}, over 1 MiB", describe::by_name(path)),
        None => describe::describe(path, &text, &symbols),
    };
    let characters = if is_large {
        file.stamp.size as usize
    } else {
        text.chars().count()
    };
    let per_token = if role::is_prose(path) {
        CHARS_PER_PROSE_TOKEN
    } else {
        text::CHARS_PER_CODE_TOKEN
    };
    Ok(Some(Analysis {
        hash,
        is_hidden: false,
        tokens: (characters as f64 / per_token).ceil() as i64,
        lines: text.lines().count() as i64,
        search_tokens: terms::tokens(path, &description, &text, &symbols),
        description,
        is_described_by_hand: hand_description.is_some(),
        was_parsed: language.is_some() && unparsed.is_none(),
        unparsed,
        symbols: Symbol::encode(&symbols),
        imports: imports.join("\n"),
    }))
}
