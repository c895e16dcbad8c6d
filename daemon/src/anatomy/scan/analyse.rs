//! Everything that the index knows about one file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use super::exclusions;
use super::reason::Reason;
use super::sweep::Suspect;
use crate::anatomy::index::Symbol;
use crate::anatomy::{describe, fingerprint, role, terms};
use crate::syntax::{self, Language, Outline, TimeLimit};
use crate::text;

const LARGEST_PARSED: usize = 1 << 20;
const PARSE_LIMIT: Duration = Duration::from_secs(2);
const CHARS_PER_PROSE_TOKEN: f64 = 4.0;

#[derive(Default)]
pub struct Analysis {
    pub hash: String,
    pub hidden: Option<Reason>,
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

pub enum Reading {
    /// Only the file's metadata has changed.
    SameContent,
    New(Analysis),
}

struct Content {
    /// Of a large file, only the start.
    bytes: Vec<u8>,
    hash: String,
    is_large: bool,
}

impl Content {
    fn read(path: &Path, expected_size: usize) -> io::Result<Self> {
        let mut bytes = Vec::with_capacity(expected_size.min(LARGEST_PARSED) + 1);
        File::open(path)?
            .take(LARGEST_PARSED as u64 + 1)
            .read_to_end(&mut bytes)?;
        let is_large = bytes.len() > LARGEST_PARSED;
        let hash = if is_large {
            fingerprint::of(path)?
        } else {
            text::short_hash(&bytes)
        };
        Ok(Self { bytes, hash, is_large })
    }
}

pub fn analyse(
    root: &Path,
    file: &Suspect,
    hand_description: Option<&str>,
    crashes_parser: bool,
) -> io::Result<Reading> {
    let path = file.path.as_str();
    let size = fingerprint::rough_size(file.stamp.size) as usize;
    let Content { bytes, hash, is_large } = Content::read(&root.join(path), size)?;
    if let Some(known) = &file.known
        && known.hash == hash
        && !known.lacks_reason
        && known.hand_description.as_deref() == hand_description
    {
        return Ok(Reading::SameContent);
    }
    let mut analysis = Analysis {
        hash,
        hidden: exclusions::of_content(path, &bytes),
        ..Analysis::default()
    };
    if analysis.hidden.is_some() {
        return Ok(Reading::New(analysis));
    }

    let text = String::from_utf8_lossy(if is_large { &[] } else { &bytes });
    let mut outline = Outline::default();
    if let Some(language) = Language::of(path) {
        let parsed = if is_large {
            Err("it is over 1 MiB")
        } else if crashes_parser {
            Err("it crashed the parser")
        } else {
            syntax::outline(language, &text, TimeLimit::of(PARSE_LIMIT)).ok_or("it took too long to parse")
        };
        analysis.was_parsed = parsed.is_ok();
        match parsed {
            Ok(found) => outline = found,
            Err(reason) => analysis.unparsed = Some(reason),
        }
    }
    analysis.description = match hand_description {
        Some(written) => written.to_owned(),
        None if is_large => format!("{}, over 1 MiB", describe::by_name(path)),
        None => describe::describe(path, &text, &outline.symbols),
    };
    analysis.is_described_by_hand = hand_description.is_some();
    analysis.tokens = estimate_tokens(path, if is_large { size } else { text.chars().count() });
    analysis.lines = text.lines().count() as i64;
    analysis.symbols = Symbol::encode(&outline.symbols);
    analysis.imports = outline.imports.join("\n");
    analysis.search_tokens = terms::tokens(path, &analysis.description, &text, &outline.symbols);
    Ok(Reading::New(analysis))
}

fn estimate_tokens(path: &str, characters: usize) -> i64 {
    let per_token = if role::is_prose(path) {
        CHARS_PER_PROSE_TOKEN
    } else {
        text::CHARS_PER_CODE_TOKEN
    };
    (characters as f64 / per_token).ceil() as i64
}
