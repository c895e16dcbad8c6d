//! Where a session's task stands, kept from its events and from what the agent says of it.

use serde::{Deserialize, Serialize};

use crate::text::secrets;
use crate::text::{self, regex};

const LONGEST_FIELD: usize = 600;
const MOST_ITEMS: usize = 24;
const MOST_FILES: usize = 200;
const MOST_FILES_NAMED: usize = 20;
const LONGEST_PROMPT: usize = 16 << 10;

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
    /// The latest last.
    pub files_modified: Vec<String>,
    pub last_failure: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub command: String,
    pub error: String,
    /// Whether a file was edited since.
    pub was_worked_on: bool,
}

/// One masked line of bounded length. Masking comes first, so that a cut cannot hide a secret's shape.
pub fn brief(text: &str) -> String {
    let masked = secrets::mask(start_of(text));
    text::clip(&text::one_line(&masked), LONGEST_FIELD).into_owned()
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_PROMPT)]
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

/// The sentences outside code that limit how the work may be done.
fn constraints_in(prompt: &str) -> Vec<String> {
    let binding = regex!(
        r"(?i-u)\b(must|never|always|do not|don(?u:['’])t|avoid|without|only|keep|make sure|ensure|constraints?|no new|should not)\b"
    );
    let outside_fences = prompt.split("```").step_by(2);
    let mut constraints = Vec::new();
    for line in outside_fences.flat_map(str::lines) {
        for sentence in line.split_inclusive(". ") {
            if binding.is_match(sentence) {
                constraints.push(brief(sentence));
            }
        }
    }
    constraints
}

/// The last line that names an error, or else the last one.
fn telling_line(output: &str) -> &str {
    let names_error = regex!(r"(?i-u)error|exception|fail|panic|fatal|not found");
    if let Some(line) = output.lines().rfind(|line| names_error.is_match(line)) {
        return line;
    }
    output.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default()
}

impl Checkpoint {
    pub fn on_prompt(&mut self, prompt: &str) {
        let prompt = secrets::mask(start_of(prompt).trim());
        let is_command = prompt.starts_with('/') && !prompt.contains(' ');
        if prompt.is_empty() || is_command {
            return;
        }
        if self.task.objective.is_empty() {
            self.task.objective = brief(&prompt);
        } else {
            self.latest_request = brief(&prompt);
        }
        extend(&mut self.task.constraints, constraints_in(&prompt));
    }

    pub fn on_edit(&mut self, path: &str) {
        self.files_modified.retain(|known| known != path);
        self.files_modified.push(path.to_owned());
        self.keep_latest_files(MOST_FILES);
        if let Some(failure) = &mut self.last_failure {
            failure.was_worked_on = true;
        }
    }

    pub fn keep_latest_files(&mut self, most: usize) {
        let excess = self.files_modified.len().saturating_sub(most);
        self.files_modified.drain(..excess);
    }

    pub fn on_failure(&mut self, command: &str, output: &str) {
        self.last_failure = Some(Failure {
            command: brief(command),
            error: text::clip(&brief(telling_line(output)), 200).into_owned(),
            was_worked_on: false,
        });
    }

    /// The failure that this success ends, if it ends one.
    pub fn on_success(&mut self, command: &str) -> Option<Failure> {
        let ended = self.last_failure.take_if(|failure| failure.command == brief(command))?;
        let done = format!("`{}` passed after failing", text::clip(&ended.command, 120));
        extend(&mut self.task.completed, [done]);
        Some(ended)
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

    /// One fact a line, the most needed first.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let mut say = |label: &str, value: &str| {
            if !value.is_empty() {
                lines.push(format!("{label}: {value}"));
            }
        };
        let task = &self.task;
        say("Objective", &task.objective);
        for constraint in &task.constraints {
            let is_said_anyway = task.objective.contains(constraint) || self.latest_request.contains(constraint);
            if !is_said_anyway {
                say("Constraint", constraint);
            }
        }
        say("Next action", &task.next_action);
        say("Latest request", &self.latest_request);
        say("Files modified", &self.latest_files());
        if let Some(failure) = &self.last_failure {
            say(
                "Last failing command",
                &format!("`{}`: {}", failure.command, failure.error),
            );
        }
        for item in &task.unresolved {
            say("Unresolved", item);
        }
        for item in task.completed.iter().rev() {
            say("Done", item);
        }
        lines
    }

    fn latest_files(&self) -> String {
        let latest_first = self.files_modified.iter().rev().map(String::as_str);
        let named: Vec<&str> = latest_first.take(MOST_FILES_NAMED).collect();
        match self.files_modified.len() - named.len() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_prompt_is_the_objective_and_constraints_outlive_their_prompt() {
        let mut checkpoint = Checkpoint::default();
        for prompt in [
            "/clear",
            "Add export",
            "Go on. Never touch the schema.\n```\nmust not count\n```",
            "Test it",
        ] {
            checkpoint.on_prompt(prompt);
        }
        assert_eq!(
            checkpoint.lines(),
            [
                "Objective: Add export",
                "Constraint: Never touch the schema.",
                "Latest request: Test it"
            ]
        );
    }

    #[test]
    fn a_failure_lasts_until_the_same_command_passes() {
        let mut checkpoint = Checkpoint::default();
        checkpoint.on_failure("make", "Error: no rule\n2 targets\n");
        assert_eq!(checkpoint.lines(), ["Last failing command: `make`: Error: no rule"]);
        checkpoint.on_edit("Makefile");
        assert_eq!(checkpoint.on_success("ls"), None);
        assert!(checkpoint.on_success("make").unwrap().was_worked_on);
        assert_eq!(
            checkpoint.lines(),
            ["Files modified: Makefile", "Done: `make` passed after failing"]
        );
    }

    #[test]
    fn completing_an_item_resolves_it() {
        let mut checkpoint = Checkpoint::default();
        for stated in [r#"{"unresolved": ["a", "b"]}"#, r#"{"done": ["a"]}"#] {
            checkpoint.apply_stated(&serde_json::from_str(stated).unwrap());
        }
        assert_eq!(checkpoint.lines(), ["Unresolved: b", "Done: a"]);
    }

    #[test]
    fn a_full_list_keeps_its_first_and_its_latest_items() {
        let mut list = Vec::new();
        extend(&mut list, (0..100).map(|number| number.to_string()));
        assert_eq!(list.len(), MOST_ITEMS);
        assert_eq!(list[11..13], ["11", "88"]);
    }
}
