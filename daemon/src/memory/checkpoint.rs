//! Where a session's task stands, kept from its events and from what the agent says of it.

use serde::{Deserialize, Serialize};

pub use super::brief::brief;
use super::corrections;
pub use super::failures::Failure;
use super::failures::{self, Finished};
use super::requests::{self, Request};
use super::todos::Todo;

const MOST_ITEMS: usize = 24;
const MOST_FILES: usize = 200;

/// The part that an agent or a person may state, under OpenWolf's names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    pub objective: String,
    pub constraints: Vec<String>,
    #[serde(alias = "done")]
    pub completed: Vec<String>,
    pub unresolved: Vec<String>,
    pub next_action: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkpoint {
    #[serde(flatten)]
    pub task: Task,
    pub latest_request: String,
    /// The person's instructions and corrections after the first, the latest last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Request>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub todos: Vec<Todo>,
    /// By the agent's own tools, the latest last.
    pub files_modified: Vec<String>,
    /// The latest of those that are unresolved.
    pub last_failure: Option<Failure>,
    /// The others, the latest last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_failures: Vec<Failure>,
}

fn briefs(items: &[String]) -> impl Iterator<Item = String> {
    items.iter().map(|item| brief(item))
}

/// When the list is full the earliest items stay: what was said first usually frames the task.
fn extend(list: &mut Vec<String>, items: impl IntoIterator<Item = String>) {
    for item in items {
        if !item.is_empty() && !list.contains(&item) {
            list.push(item);
        }
        if list.len() > MOST_ITEMS {
            list.remove(MOST_ITEMS / 2);
        }
    }
}

impl Checkpoint {
    /// `prompt` is a person's own words. Says whether they correct the agent.
    pub fn on_prompt(&mut self, prompt: &str) -> bool {
        if !requests::is_instruction(prompt) {
            return false;
        }
        let text = brief(prompt);
        let is_first = self.task.objective.is_empty();
        let is_correction = corrections::is_correction(prompt, !is_first);
        if is_first {
            self.task.objective = text;
        } else {
            self.add_request(Request { text, is_correction });
        }
        extend(&mut self.task.constraints, requests::constraints_in(prompt));
        is_correction
    }

    pub fn add_request(&mut self, request: Request) {
        self.latest_request = request.text.clone();
        requests::add(&mut self.requests, request);
    }

    pub fn on_edit(&mut self, path: &str) {
        self.files_modified.retain(|known| known != path);
        self.files_modified.push(path.to_owned());
        self.keep_latest_files(MOST_FILES);
        for failure in self.earlier_failures.iter_mut().chain(&mut self.last_failure) {
            failure.was_worked_on = true;
        }
    }

    pub fn keep_latest_files(&mut self, most: usize) {
        let excess = self.files_modified.len().saturating_sub(most);
        self.files_modified.drain(..excess);
    }

    /// Those that are unresolved, the latest last.
    pub fn failures(&self) -> impl DoubleEndedIterator<Item = &Failure> {
        self.earlier_failures.iter().chain(&self.last_failure)
    }

    /// For a failure that is already known to matter.
    pub fn on_failure(&mut self, command: &str, output: &str) {
        let earlier = self.last_failure.replace(Failure::new(command, output));
        self.earlier_failures.extend(earlier);
    }

    /// Returns the failures that the command has resolved.
    pub fn on_command(&mut self, finished: &Finished) -> Vec<Failure> {
        let mut open = std::mem::take(&mut self.earlier_failures);
        open.extend(self.last_failure.take());
        let resolved = failures::follow(&mut open, finished);
        self.last_failure = open.pop();
        self.earlier_failures = open;
        resolved
    }

    /// Constraints and completed work add up. The rest replaces what was there, where it is given.
    pub fn apply_stated(&mut self, stated: &Task) {
        let task = &mut self.task;
        if !stated.objective.trim().is_empty() {
            task.objective = brief(&stated.objective);
        }
        if !stated.next_action.trim().is_empty() {
            task.next_action = brief(&stated.next_action);
        }
        extend(&mut task.constraints, briefs(&stated.constraints));
        extend(&mut task.completed, briefs(&stated.completed));
        if stated.unresolved.is_empty() {
            task.unresolved.retain(|item| !task.completed.contains(item));
        } else {
            task.unresolved.clear();
            extend(&mut task.unresolved, briefs(&stated.unresolved));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_instruction_is_the_objective_and_assent_replaces_no_request() {
        let mut checkpoint = Checkpoint::default();
        for prompt in ["/clear", "hi", "Add export", "Test it", "Yes, continue"] {
            checkpoint.on_prompt(prompt);
        }
        assert_eq!(checkpoint.task.objective, "Add export");
        assert_eq!(checkpoint.latest_request, "Test it");
    }

    #[test]
    fn a_failure_that_an_earlier_release_stored_ends_when_its_command_passes() {
        let stored = r#"{"last_failure": {"command": "make", "error": "No rule", "was_worked_on": false}}"#;
        let mut checkpoint: Checkpoint = serde_json::from_str(stored).unwrap();
        for (command, remaining) in [("pytest", 1), ("make", 0)] {
            checkpoint.on_command(&Finished {
                written: command,
                command,
                output: "",
                has_failed: Some(false),
            });
            assert_eq!(checkpoint.failures().count(), remaining);
        }
    }

    #[test]
    fn completing_an_item_resolves_it() {
        let mut checkpoint = Checkpoint::default();
        for stated in [r#"{"unresolved": ["a", "b"]}"#, r#"{"done": ["a"]}"#] {
            checkpoint.apply_stated(&serde_json::from_str(stated).unwrap());
        }
        assert_eq!(checkpoint.task.unresolved, ["b"]);
        assert_eq!(checkpoint.task.completed, ["a"]);
    }

    #[test]
    fn a_full_list_keeps_its_first_and_its_latest_items() {
        let mut list = Vec::new();
        extend(&mut list, (0..100).map(|number| number.to_string()));
        assert_eq!(list.len(), MOST_ITEMS);
        assert_eq!(list[11..13], ["11", "88"]);
    }
}
