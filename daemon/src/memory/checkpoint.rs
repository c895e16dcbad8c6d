//! Where a session's task stands, kept from its events and from what the agent says of it.

use serde::{Deserialize, Serialize};

use crate::text::secrets;
use crate::text::{self, regex};

const LONGEST_FIELD: usize = 600;
const MOST_ITEMS: usize = 24;
const MOST_FILES: usize = 200;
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
    text::clip(
        &text::one_line(&secrets::mask(&text[..text.floor_char_boundary(LONGEST_PROMPT)])),
        LONGEST_FIELD,
    )
    .into_owned()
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
    pub fn on_prompt(&mut self, prompt: &str) {
        let prompt = secrets::mask(prompt[..prompt.floor_char_boundary(LONGEST_PROMPT)].trim());
        let is_command = prompt.starts_with('/') && !prompt.contains(' ');
        if prompt.is_empty() || is_command {
            return;
        }
        *if self.task.objective.is_empty() {
            &mut self.task.objective
        } else {
            &mut self.latest_request
        } = brief(&prompt);
        let prose = prompt
            .split("```")
            .step_by(2)
            .flat_map(str::lines)
            .flat_map(|line| line.split_inclusive(". "));
        let binding = regex!(
            r"(?i-u)\b(must|never|always|do not|don(?u:['’])t|avoid|without|only|keep|make sure|ensure|constraints?|no new|should not)\b"
        );
        extend(
            &mut self.task.constraints,
            prose.filter(|sentence| binding.is_match(sentence)).map(brief),
        );
    }

    pub fn on_edit(&mut self, path: &str) {
        self.files_modified.retain(|known| known != path);
        self.files_modified.push(path.to_owned());
        self.files_modified
            .drain(..self.files_modified.len().saturating_sub(MOST_FILES));
        self.last_failure
            .iter_mut()
            .for_each(|failure| failure.was_worked_on = true);
    }

    pub fn on_failure(&mut self, command: &str, output: &str) {
        let names_error = |line: &&str| regex!(r"(?i-u)error|exception|fail|panic|fatal|not found").is_match(line);
        let line = output
            .lines()
            .rev()
            .find(names_error)
            .or_else(|| output.lines().rfind(|line| !line.trim().is_empty()));
        let error = text::clip(&brief(line.unwrap_or_default()), 200).into_owned();
        self.last_failure = Some(Failure {
            command: brief(command),
            error,
            was_worked_on: false,
        });
    }

    /// The failure that this success ends, if it ends one.
    pub fn on_success(&mut self, command: &str) -> Option<Failure> {
        let ended = self.last_failure.take_if(|failure| failure.command == brief(command))?;
        extend(
            &mut self.task.completed,
            [format!("`{}` passed after failing", text::clip(&ended.command, 120))],
        );
        Some(ended)
    }

    /// Constraints and completed work add up. The rest replaces what was there, where it is given.
    pub fn state(&mut self, stated: &Task) {
        let briefs = |items: &[String]| items.iter().map(|item| brief(item)).collect::<Vec<_>>();
        let task = &mut self.task;
        for (field, value) in [
            (&mut task.objective, &stated.objective),
            (&mut task.next_action, &stated.next_action),
        ] {
            if !value.trim().is_empty() {
                *field = brief(value);
            }
        }
        extend(&mut task.constraints, briefs(&stated.constraints));
        extend(&mut task.completed, briefs(&stated.completed));
        task.unresolved
            .retain(|item| stated.unresolved.is_empty() && !task.completed.contains(item));
        extend(&mut task.unresolved, briefs(&stated.unresolved));
    }

    /// One fact a line, the most needed first.
    pub fn lines(&self) -> Vec<String> {
        let Task {
            objective,
            constraints,
            completed,
            unresolved,
            next_action,
        } = &self.task;
        let files: Vec<&str> = self.files_modified.iter().rev().take(20).map(String::as_str).collect();
        let more = self.files_modified.len() - files.len();
        let files = files.join(", ")
            + &if more > 0 {
                format!(" and {more} more")
            } else {
                String::new()
            };
        let failure = self
            .last_failure
            .as_ref()
            .map(|failure| format!("`{}`: {}", failure.command, failure.error))
            .unwrap_or_default();
        let new_constraints = constraints
            .iter()
            .filter(|constraint| !objective.contains(*constraint) && !self.latest_request.contains(*constraint));
        let facts = [("Objective", objective)]
            .into_iter()
            .chain(new_constraints.map(|item| ("Constraint", item)))
            .chain([
                ("Next action", next_action),
                ("Latest request", &self.latest_request),
                ("Files modified", &files),
                ("Last failing command", &failure),
            ])
            .chain(unresolved.iter().map(|item| ("Unresolved", item)))
            .chain(completed.iter().rev().map(|item| ("Done", item)));
        facts
            .filter(|(_, value)| !value.is_empty())
            .map(|(label, value)| format!("{label}: {value}"))
            .collect()
    }
}
