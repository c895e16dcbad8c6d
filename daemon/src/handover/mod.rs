//! Moving a task between agents: packets of evidence, and their arrival in a session.

pub mod arrivals;
pub mod packet;
mod repository;

use std::collections::VecDeque;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::memory::checkpoint::Checkpoint;
use crate::project::Project;
use crate::text;
use crate::text::secrets;

const LONGEST_EVIDENCE: usize = 1000;
const MOST_EVIDENCE: usize = 5000;

/// A session that could be handed over.
#[derive(Clone, Debug, Serialize)]
pub struct Source {
    pub agent: String,
    pub id: String,
    pub updated_at: Timestamp,
    /// `None` where only its hooks were seen.
    pub file: Option<PathBuf>,
}

/// Something that was said or done. A model's private reasoning never is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub id: String,
    /// `user`, `assistant`, `tool-call` or `tool-result`.
    pub kind: String,
    pub text: String,
    pub at: String,
    pub paths: Vec<String>,
}

/// What an agent's log says, in its true order.
pub enum Said {
    Prompt(String),
    Answer(String),
    Call(String),
    Edit(PathBuf),
    Result(String),
}

/// A session as its log has it.
#[derive(Default)]
pub struct Story {
    /// The latest, oldest first.
    pub evidence: VecDeque<Evidence>,
    pub total: usize,
    pub checkpoint: Checkpoint,
}

impl Story {
    pub fn add(&mut self, project: &Project, at: &str, said: Said) {
        let mut paths = Vec::new();
        let (kind, text) = match said {
            Said::Prompt(text) => {
                self.checkpoint.on_prompt(&text);
                ("user", text)
            }
            Said::Answer(text) => ("assistant", text),
            Said::Call(text) => ("tool-call", text),
            Said::Result(text) => ("tool-result", text),
            Said::Edit(path) => {
                paths.extend(
                    project
                        .relative(&project.root.join(path))
                        .inspect(|path| self.checkpoint.on_edit(path)),
                );
                ("tool-call", paths.iter().map(|path| format!("Edit {path}")).collect())
            }
        };
        let text = secrets::mask(text[..text.floor_char_boundary(8 * LONGEST_EVIDENCE)].trim());
        if !text.is_empty() {
            self.total += 1;
            let text = text::clip(&text, LONGEST_EVIDENCE).into_owned();
            self.evidence.push_back(Evidence {
                id: self.total.to_string(),
                kind: kind.to_owned(),
                text,
                at: at.to_owned(),
                paths,
            });
            self.evidence.drain(..self.evidence.len().saturating_sub(MOST_EVIDENCE));
        }
    }
}
