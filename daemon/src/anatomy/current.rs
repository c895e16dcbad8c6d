//! A file as it is now, with symbols that fit its text even where the index is behind.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::index::{Entry, Symbol};
use super::stored_facts;
use crate::error::{Error, OrWarn};
use crate::project::files;
use crate::syntax::facts::Facts;
use crate::syntax::{self, Language, TimeLimit};
use crate::{platform, text};

pub(super) const LARGEST_PARSED: usize = 1 << 20;
pub(super) const PARSE_LIMIT: Duration = Duration::from_secs(2);
/// It ends the symbols in the child's output, and is in no UTF-8 text.
const BEFORE_FACTS: u8 = 0xFF;

pub struct Content {
    /// Bytes that are not UTF-8 have become replacement characters.
    pub text: String,
    hash: String,
}

impl Content {
    /// For a text that is in no file, such as one from a commit.
    pub fn of(text: String) -> Self {
        Self {
            hash: text::short_hash(&text),
            text,
        }
    }

    /// `None` if the file is gone.
    pub fn read(root: &Path, path: &str) -> Result<Option<Self>> {
        let file = match files::confine(root, path).and_then(|real| files::open(&real)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened.with_context(|| Error::environment(format!("cannot read {path}")))?,
        };
        let mut bytes = Vec::new();
        file.take(LARGEST_PARSED as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > LARGEST_PARSED {
            let too_large = Error::usage(format!("{path} has no symbols, because it is over 1 MiB"));
            bail!(too_large.hint("Read a range of its lines"));
        }
        Ok(Some(Self {
            hash: text::short_hash(&bytes),
            text: String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()),
        }))
    }

    pub fn is_indexed_as(&self, entry: &Entry) -> bool {
        self.hash == entry.hash
    }

    pub fn parse(&self, path: &str) -> Result<Vec<Symbol>> {
        Ok(self.parse_with_facts(path)?.0)
    }

    /// A child `wolfd` parses the text, since `wolfctl` has no grammars and a grammar may crash. It writes nothing.
    pub fn parse_with_facts(&self, path: &str) -> Result<(Vec<Symbol>, Facts)> {
        let mut child = platform::wolfd()?
            .arg(format!("--outline={path}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context(Error::environment("cannot run wolfd, which belongs beside wolfctl"))?;
        let mut input = child.stdin.take().context("the child has no input")?;
        // It reads all before it writes anything. If it has died, its status says so.
        input
            .write_all(self.text.as_bytes())
            .or_warn("cannot hand over a file's text");
        drop(input);
        let output = child.wait_with_output()?;
        if !output.status.success() {
            let failure = Error::environment(format!("{path} has changed and cannot be parsed ({})", output.status));
            bail!(failure.hint("Read a range of its lines"));
        }
        let Some(end) = output.stdout.iter().position(|byte| *byte == BEFORE_FACTS) else {
            return Ok(Default::default());
        };
        let symbols = str::from_utf8(&output.stdout[..end])?;
        let facts = postcard::from_bytes(&output.stdout[end + 1..])?;
        Ok((Symbol::decode_all(path, symbols), facts))
    }
}

/// In this process, for one that has the grammars. Empty for a text in no known language.
pub fn symbols_in(path: &str, text: &str) -> Vec<Symbol> {
    let language = Language::of_file(path, text).filter(|_| text.len() <= LARGEST_PARSED);
    match language.and_then(|language| syntax::outline(language, text, TimeLimit::of(PARSE_LIMIT))) {
        Some(outline) => Symbol::decode_all(path, &Symbol::encode(&outline.named_after(path).symbols)),
        None => Vec::new(),
    }
}

/// The child's side of [`Content::parse`]: text on stdin, and its symbols and facts on stdout.
pub fn print_outline(path: &str) -> Result<()> {
    let text = io::read_to_string(io::stdin())?;
    if let Some(language) = Language::of_file(path, &text) {
        let outline = syntax::outline(language, &text, TimeLimit::of(PARSE_LIMIT))
            .context("it took too long to parse")?
            .named_after(path);
        let mut out = Symbol::encode(&outline.symbols).into_bytes();
        out.push(BEFORE_FACTS);
        out.extend(stored_facts::encode(&outline.facts));
        io::stdout().write_all(&out)?;
    }
    Ok(())
}
