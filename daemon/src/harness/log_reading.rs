//! What the readers of the agents' logs share.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use regex::bytes::Regex;
use serde::Deserialize;
use wolf_protocol::platform::real_path;
use wolf_protocol::project::find_root;

use super::disk;
use super::lenient::Maybe;
use crate::error::OrWarn;
use crate::handover::{Said, Source};
use crate::ledger::import::{Cursor, Found, Log};
use crate::ledger::{CallPlace, Fact};
use crate::project::watched::Stamp;
use crate::project::{Project, user_home};
use crate::text;

/// It gets each thing's time, and the thing. It says whether to read on.
pub type Listener<'a> = &'a mut dyn FnMut(&str, Said) -> ControlFlow<()>;

/// Looks up an environment variable: this process's, or one that a hook passed on.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A fact, and what tells it from every other of its agent, wherever it is logged again.
pub struct IdentifiedFact {
    pub identity: String,
    pub fact: Fact,
}

impl IdentifiedFact {
    pub fn long_result(call: &str, tokens: i64, log: &Path, offset: u64) -> Self {
        let place = CallPlace {
            call: call.to_owned(),
            log: log.to_string_lossy().into_owned(),
            offset,
        };
        Self {
            identity: format!("result {call}"),
            fact: Fact::LongResult(tokens, place),
        }
    }
}

/// The folder that a variable names, or else the usual one in the user's home.
pub fn chosen_folder(chosen: Option<String>, usual: &str) -> PathBuf {
    match chosen.map(PathBuf::from) {
        Some(folder) if folder.is_absolute() => folder,
        _ => user_home().join(usual),
    }
}

/// Those of the files that exist, each with its reader.
pub fn usage_logs(files: impl Iterator<Item = PathBuf>, read: fn(&Path, &mut Cursor, Found) -> Result<()>) -> Vec<Log> {
    let mut logs = Vec::new();
    for path in files {
        if let Some(stamp) = Stamp::of(&path) {
            logs.push(Log { path, stamp, read });
        }
    }
    logs
}

/// An estimate of those of the texts that are our notes, if any is.
pub fn note_tokens<'a>(texts: impl Iterator<Item = &'a str>) -> Option<i64> {
    texts
        .filter(|text| text.starts_with("wolfd: "))
        .map(text::tokens)
        .reduce(|sum, tokens| sum + tokens)
}

/// Whether a session that started in `cwd` ran in this worktree.
pub fn is_in(cwd: &str, project: &Project) -> bool {
    let cwd = project.after_moves(Path::new(cwd));
    let Some(root) = find_root(&cwd) else {
        return false;
    };
    disk::if_present(real_path(root), root).is_some_and(|root| root == project.root)
}

pub fn modified_at(file: &Path) -> Option<Timestamp> {
    let time = disk::if_present(file.metadata().and_then(|metadata| metadata.modified()), file)?;
    Timestamp::try_from(time).or_warn("a log has an impossible time")
}

/// A session that has a file to itself.
pub fn session_in_file(agent: &str, id: &str, file: &Path) -> Option<Source> {
    Some(Source {
        agent: agent.to_owned(),
        id: id.to_owned(),
        updated_at: modified_at(file)?,
        file: Some(file.to_owned()),
    })
}

/// The arguments that say most about a logged call, in each spelling that the agents' tools use.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CallArguments<'a> {
    #[serde(borrow)]
    command: Maybe<&'a str>,
    file_path: Maybe<&'a str>,
    #[serde(rename = "filePath")]
    camel_case_file_path: Maybe<&'a str>,
    pattern: Maybe<&'a str>,
    query: Maybe<&'a str>,
    description: Maybe<&'a str>,
    #[serde(rename = "patchText")]
    pub patch: &'a str,
}

impl CallArguments<'_> {
    pub fn path(&self) -> PathBuf {
        let path = self.file_path.get().or(self.camel_case_file_path.get());
        path.unwrap_or_default().into()
    }

    /// The tool's name, with the first of the arguments that was given.
    pub fn describe(&self, tool: &str) -> String {
        let arguments = [
            self.command,
            self.file_path,
            self.camel_case_file_path,
            self.pattern,
            self.query,
            self.description,
        ];
        let argument = arguments.into_iter().find_map(Maybe::get);
        format!("{tool} {}", argument.unwrap_or_default())
    }
}

/// Finds a JSON string that ends with one of `words`. With the opening quote too, the search would stop at every quote.
pub fn markers(words: &[&str]) -> Regex {
    let endings: Vec<String> = words.iter().map(|word| format!("{}\"", regex::escape(word))).collect();
    Regex::new(&endings.join("|")).expect("the words are escaped")
}
