//! A source file as the commit has it, and as it is now.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, bail};

use super::changes::{ChangedFile, Changes};
use crate::anatomy::current::Content;
use crate::anatomy::index::{Index, Symbol};
use crate::anatomy::references::{File, Resolver};
use crate::error::Error;
use crate::syntax::Language;
use crate::syntax::facts::Facts;
use crate::text;

/// No file of the index has this id.
const NOT_INDEXED: i64 = -1;

pub struct Versions {
    /// Where it is now, or where it was if it is gone.
    pub path: String,
    pub earlier: Option<Version>,
    pub now: Option<Version>,
}

pub struct Version {
    text: String,
    /// Its symbols have their ids.
    pub file: Rc<File>,
}

impl Version {
    pub fn in_commit(changes: &Changes, root: &Path, file: &ChangedFile) -> Result<Option<Self>> {
        let (Some(path), Some(text)) = (&file.earlier_path, changes.earlier_text(root, file)?) else {
            return Ok(None);
        };
        let content = Content::of(text);
        let (symbols, facts) = content.parse_with_facts(path)?;
        Ok(Self::earlier(path, content.text, symbols, facts))
    }

    /// `None` for a text in no known language.
    pub fn earlier(path: &str, text: String, symbols: Vec<Symbol>, facts: Facts) -> Option<Self> {
        let file = File::new(NOT_INDEXED, path, Language::of_file(path, &text)?, symbols, facts);
        Some(Self {
            text,
            file: file.into(),
        })
    }

    pub fn in_index(index: &Index, root: &Path, resolver: &Resolver, path: &str) -> Result<Option<Self>> {
        let Some(entry) = index.entry(path)? else {
            return Ok(None);
        };
        let Some(indexed) = resolver.file(entry.id) else {
            return Ok(None);
        };
        let Some(content) = Content::read(root, path)?.filter(|content| content.is_indexed_as(&entry)) else {
            let behind = Error::environment(format!("{path} has changed since it was indexed"));
            bail!(behind.hint("Run `wolfctl scan`, and ask again"));
        };
        let file = File::new(
            entry.id,
            path,
            indexed.language,
            index.symbols(&entry)?,
            indexed.facts.clone(),
        );
        Ok(Some(Self {
            text: content.text,
            file: file.into(),
        }))
    }

    /// The same however the file was saved.
    pub fn lines(&self) -> Vec<&str> {
        text::without_bom(&self.text).lines().map(str::trim_end).collect()
    }
}
