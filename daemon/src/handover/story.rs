//! What a session said and did, as its agent's log has it.

use std::collections::VecDeque;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::memory::checkpoint::Checkpoint;
use crate::memory::todos::{self, TodoChange};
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

impl Evidence {
    /// As opposed to a tool's call or result.
    pub fn is_message(&self) -> bool {
        matches!(self.kind.as_str(), "user" | "assistant")
    }
}

/// What an agent's log says, in its true order.
pub enum Said {
    Prompt(String),
    Answer(String),
    Call(String),
    Edit(PathBuf),
    Result(String),
    Todos(TodoChange),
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
        match said {
            Said::Prompt(text) => {
                self.checkpoint.on_prompt(&text);
                self.add_evidence("user", &text, at, Vec::new());
            }
            Said::Answer(text) => self.add_evidence("assistant", &text, at, Vec::new()),
            Said::Call(text) => self.add_evidence("tool-call", &text, at, Vec::new()),
            Said::Result(text) => self.add_evidence("tool-result", &text, at, Vec::new()),
            Said::Todos(change) => todos::apply(&mut self.checkpoint.todos, &change),
            Said::Edit(path) => {
                if let Some(path) = project.own_file(&project.after_moves(&project.root.join(path))) {
                    self.checkpoint.on_edit(&path);
                    self.add_evidence("tool-call", &format!("Edit {path}"), at, vec![path]);
                }
            }
        }
    }

    fn add_evidence(&mut self, kind: &str, text: &str, at: &str, paths: Vec<String>) {
        // More is masked than is kept, so that the cut cannot hide a secret's shape.
        let start = &text[..text.floor_char_boundary(8 * LONGEST_EVIDENCE)];
        let masked = secrets::mask(start.trim());
        if masked.is_empty() {
            return;
        }
        self.total += 1;
        self.evidence.push_back(Evidence {
            id: self.total.to_string(),
            kind: kind.to_owned(),
            text: text::clip(&masked, LONGEST_EVIDENCE).into_owned(),
            at: at.to_owned(),
            paths,
        });
        if self.evidence.len() > MOST_EVIDENCE {
            self.evidence.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evidence_is_masked_and_leaves_out_blanks_and_edits_outside_the_project() {
        let (_dir, project) = crate::project::throwaway();
        let mut story = Story::default();
        for said in [
            Said::Prompt("Log in with password=hunter22".to_owned()),
            Said::Answer(" ".to_owned()),
            Said::Edit("../elsewhere.rs".into()),
            Said::Edit("src/a.rs".into()),
        ] {
            story.add(&project, "", said);
        }
        let texts: Vec<&str> = story.evidence.iter().map(|event| event.text.as_str()).collect();
        assert_eq!(texts, ["Log in with password=[masked]", "Edit src/a.rs"]);
        assert_eq!(story.checkpoint.files_modified, ["src/a.rs"]);
    }
}
