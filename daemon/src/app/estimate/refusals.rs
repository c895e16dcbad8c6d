//! The most that refusing reads would keep out. The real use case looks at the file on disk, which a log cannot show,
//! so here the result of the read stands in for it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::reading::Batch;
use crate::anatomy::current;
use crate::app::use_cases::{LARGE_FROM_TOKENS, duplicate_refusal, outline_refusal};
use crate::harness::event::{Outcome, Tool};
use crate::harness::logged_calls::{LoggedCall, LoggedStep};
use crate::text;

fn whole_read(call: &LoggedCall) -> Option<(&Path, &str)> {
    match (&call.tool, &call.outcome) {
        (Tool::Read { path, range }, Outcome::Read(read)) if range.is_whole() => Some((path, &read.content)),
        _ => None,
    }
}

fn name_in_project(path: &Path, call: &LoggedCall) -> Option<String> {
    Some(path.strip_prefix(&call.cwd).ok()?.to_string_lossy().into_owned())
}

/// One conversation's reads.
#[derive(Default)]
pub struct Duplicates {
    /// The hash of each file's latest content.
    held: HashMap<PathBuf, String>,
    /// A file is refused only once.
    refused: HashSet<PathBuf>,
}

impl Duplicates {
    pub fn forget_reads(&mut self) {
        self.held.clear();
    }

    /// In characters, beyond what has left only `shown` of the result.
    pub fn kept_out_by_refusal(&mut self, call: &LoggedCall, shown: usize) -> i64 {
        let Some((path, content)) = whole_read(call) else {
            return 0;
        };
        let hash = text::short_hash(content);
        let is_repeat = self.held.insert(path.to_owned(), hash.clone()) == Some(hash);
        match name_in_project(path, call) {
            Some(name) if is_repeat && self.refused.insert(path.to_owned()) => {
                shown as i64 - duplicate_refusal(&name, text::tokens(content)).len() as i64
            }
            _ => 0,
        }
    }
}

#[derive(Default)]
pub struct Outlines {
    log: usize,
    /// By subagent and file: what its outline has kept out so far.
    files: HashMap<(String, PathBuf), i64>,
    /// In characters.
    pub kept_out: i64,
}

impl Outlines {
    pub fn take(&mut self, batch: &Batch) {
        if std::mem::replace(&mut self.log, batch.log) != batch.log {
            self.files.clear();
        }
        for step in &batch.steps {
            if let LoggedStep::Call(call) = step {
                self.take_call(call);
            }
        }
    }

    fn take_call(&mut self, call: &LoggedCall) {
        if let Tool::Edit(edits) = &call.tool {
            for edit in edits {
                self.take_back(call, &edit.path);
            }
        }
        let Some((path, content)) = whole_read(call) else {
            return;
        };
        let file = (call.subagent.clone(), path.to_owned());
        if !self.files.contains_key(&file) {
            let kept_out = outline_of(call, path, content)
                .map_or(0, |outline| call.characters as i64 - outline.chars().count() as i64);
            self.kept_out += kept_out;
            self.files.insert(file, kept_out);
        }
    }

    /// An outline does not do for a file that the model goes on to edit.
    fn take_back(&mut self, call: &LoggedCall, path: &Path) {
        let earlier = self.files.insert((call.subagent.clone(), path.to_owned()), 0);
        self.kept_out -= earlier.unwrap_or(0);
    }
}

fn outline_of(call: &LoggedCall, path: &Path, content: &str) -> Option<String> {
    let tokens = text::tokens(content);
    let name = name_in_project(path, call).filter(|_| tokens >= LARGE_FROM_TOKENS)?;
    outline_refusal(&name, tokens, "", &current::symbols_in(&name, content))
}
