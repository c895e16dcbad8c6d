//! Everything that the index knows about one file.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use super::exclusions;
use super::lenders::Lenders;
use super::parse::Parse;
use super::reason::Reason;
use super::sweep::Suspect;
use crate::anatomy::current::{LARGEST_PARSED, PARSE_LIMIT};
use crate::anatomy::index::Symbol;
use crate::anatomy::{describe, fingerprint, role, terms};
use crate::syntax::{self, Language, Outline, TimeLimit};
use crate::text;

const CRASHED: &str = "it crashed the parser";
const CHARS_PER_PROSE_TOKEN: f64 = 4.0;

#[derive(Default)]
pub struct Analysis {
    pub hash: String,
    pub hidden: Option<Reason>,
    pub tokens: i64,
    pub lines: i64,
    pub description: String,
    pub is_described_by_hand: bool,
    pub parse: Parse,
    pub origin: Origin,
    pub search_tokens: String,
}

/// How an analysis came by its parse.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    /// The file is in no language that has a grammar.
    #[default]
    NoSource,
    Parsed,
    Borrowed,
    /// With the reason.
    Unparsed(&'static str),
}

pub enum Reading {
    /// Only the file's metadata has changed.
    SameContent,
    New(Box<Analysis>),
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
    lenders: &Lenders,
) -> io::Result<Reading> {
    let path = file.path.as_str();
    let size = fingerprint::rough_size(file.stamp.size) as usize;
    let Content { bytes, hash, is_large } = Content::read(&root.join(path), size)?;
    if let Some(known) = &file.known
        && known.hash == hash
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
        return Ok(Reading::New(analysis.into()));
    }

    let text = text_of(if is_large { &[] } else { &bytes });
    let without_symbols = |origin| (Parse::new(path, &text, &Outline::default()), origin);
    (analysis.parse, analysis.origin) = match Language::of_file(path, &text) {
        None => without_symbols(Origin::NoSource),
        Some(_) if is_large => without_symbols(Origin::Unparsed("it is over 1 MiB")),
        Some(_) if crashes_parser => without_symbols(Origin::Unparsed(CRASHED)),
        Some(_) if let Some(parse) = lenders.find(path, &analysis.hash) => (parse, Origin::Borrowed),
        Some(language) => match outline_of(language, &text) {
            Ok(outline) => (Parse::new(path, &text, &outline.named_after(path)), Origin::Parsed),
            Err(reason) => without_symbols(Origin::Unparsed(reason)),
        },
    };
    analysis.description = match hand_description {
        Some(written) => written.to_owned(),
        None if is_large => format!("{}, over 1 MiB", describe::by_name(path)),
        None => analysis.parse.description.clone(),
    };
    analysis.is_described_by_hand = hand_description.is_some();
    analysis.tokens = estimate_tokens(path, if is_large { size } else { text.chars().count() });
    analysis.lines = count_lines(&text);
    let symbols = Symbol::decode_without_ids(path, &analysis.parse.symbols);
    analysis.search_tokens = terms::tokens(path, &analysis.description, &text, &symbols);
    Ok(Reading::New(analysis.into()))
}

/// A reader that panics costs one file its symbols, as a grammar that crashes does.
fn outline_of(language: &'static Language, text: &str) -> Result<Outline, &'static str> {
    let read = AssertUnwindSafe(|| syntax::outline(language, text, TimeLimit::of(PARSE_LIMIT)));
    panic::catch_unwind(read)
        .map_err(|_| CRASHED)?
        .ok_or("it took too long to parse")
}

/// The strict check is many times quicker than the lenient one.
fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
}

fn count_lines(text: &str) -> i64 {
    let has_open_line = !text.is_empty() && !text.ends_with('\n');
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as i64 + i64::from(has_open_line)
}

fn estimate_tokens(path: &str, characters: usize) -> i64 {
    let per_token = if role::is_prose(path) {
        CHARS_PER_PROSE_TOKEN
    } else {
        text::CHARS_PER_CODE_TOKEN
    };
    (characters as f64 / per_token).ceil() as i64
}
