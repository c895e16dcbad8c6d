//! A checkpoint in words, as a session is given it after a compaction or with a packet.

use super::brief::{GAP, brief};
use super::checkpoint::Checkpoint;
use super::todos::Stage;
use crate::project::changes::Changes;
use crate::text::{self, Room};

const MOST_FILES_NAMED: usize = 20;
/// Where not all fits, no line takes more than this part of the room.
const LARGEST_SHARE: usize = 5;
const SHORTEST_CUT: usize = 120;
const CONSTRAINT: &str = "Constraint";

/// Where not all fits, each of these gets a line in turn, so that none crowds out the others.
#[derive(Clone, Copy, PartialEq)]
enum Topic {
    LatestRequest,
    Correction,
    Objective,
    Todo,
    Files,
    Failure,
    Stated,
    Constraint,
    /// Only what the others leave goes to these.
    EarlierRequest,
    Done,
}

struct Line {
    topic: Topic,
    text: String,
}

impl Line {
    /// Whether this is a constraint that `other` has in full.
    fn repeats(&self, other: &Self) -> bool {
        self.topic == Topic::Constraint
            && other.topic != Topic::EarlierRequest
            && other.text.contains(&self.text[CONSTRAINT.len() + ": ".len()..])
    }
}

/// One fact a line: the person's words, the open to-dos, the changed files, and what still fails.
#[derive(Default)]
pub struct Briefing(Vec<Line>);

impl Checkpoint {
    /// Its whole briefing, with the files that the agent's own tools edited.
    pub fn lines(&self) -> Vec<String> {
        Briefing::of(self, None).lines_within(usize::MAX)
    }
}

impl Briefing {
    pub fn of(checkpoint: &Checkpoint, changes: Option<&Changes>) -> Self {
        let mut briefing = Self::default();
        briefing.add_requests(checkpoint);
        briefing.add_open_work(checkpoint);
        briefing.add_files(&checkpoint.files_modified, changes);
        for failure in checkpoint.failures().rev() {
            let is_latest = !briefing.0.iter().any(|line| line.topic == Topic::Failure);
            let label = if is_latest {
                "Last failing command"
            } else {
                "Also failing"
            };
            let command = text::clip(&failure.command, 200);
            briefing.add(Topic::Failure, label, &format!("`{command}`: {}", failure.error));
        }
        for item in checkpoint.task.completed.iter().rev() {
            briefing.add(Topic::Done, "Done", item);
        }
        briefing
    }

    pub fn of_files(changes: &Changes) -> Self {
        let mut briefing = Self::default();
        briefing.add_files(&[], Some(changes));
        briefing
    }

    fn add(&mut self, topic: Topic, label: &str, value: &str) {
        if !value.is_empty() {
            let text = format!("{label}: {value}");
            self.0.push(Line { topic, text });
        }
    }

    /// The latest first, since a later request overrules an earlier one.
    fn add_requests(&mut self, checkpoint: &Checkpoint) {
        let task = &checkpoint.task;
        let mut earlier = checkpoint.requests.iter().rev().peekable();
        let latest = earlier.next_if(|request| request.text == checkpoint.latest_request);
        let label = match latest {
            Some(request) if request.is_correction => "Latest request, a correction",
            _ => "Latest request",
        };
        self.add(Topic::LatestRequest, label, &checkpoint.latest_request);
        for request in earlier.filter(|request| request.text != task.objective) {
            if request.is_correction {
                self.add(Topic::Correction, "Correction", &request.text);
            } else {
                self.add(Topic::EarlierRequest, "Earlier request", &request.text);
            }
        }
        self.add(Topic::Objective, "Objective", &task.objective);
        for constraint in task.constraints.iter().rev() {
            self.add(Topic::Constraint, CONSTRAINT, constraint);
        }
    }

    fn add_open_work(&mut self, checkpoint: &Checkpoint) {
        for (progress, label) in [(Stage::InProgress, "To-do, in progress"), (Stage::Pending, "To-do")] {
            for todo in checkpoint.todos.iter().filter(|todo| todo.progress == progress) {
                self.add(Topic::Todo, label, &todo.text);
            }
        }
        self.add(Topic::Stated, "Next action", &checkpoint.task.next_action);
        for item in &checkpoint.task.unresolved {
            self.add(Topic::Stated, "Unresolved", item);
        }
    }

    /// Git says which files have changed. Those that the session is known to have edited come first.
    fn add_files(&mut self, edited: &[String], changes: Option<&Changes>) {
        let Some(changes) = changes else {
            let latest_first = edited.iter().rev().cloned().collect();
            return self.add(Topic::Files, "Files modified", &listed(latest_first, 0));
        };
        let mut files = Vec::from_iter(&changes.uncommitted);
        files.sort_by_cached_key(|file| std::cmp::Reverse(edited.iter().position(|path| *path == file.path)));
        let names = files.iter().map(|file| {
            let state = if file.is_deleted { " (deleted)" } else { "" };
            format!("{}{state}", file.path)
        });
        self.add(
            Topic::Files,
            "Files modified",
            &listed(names.collect(), changes.omitted),
        );
        let committed = listed(changes.committed.clone(), 0);
        self.add(Topic::Files, "Committed since the session began", &committed);
    }

    /// Each line counts with its line end.
    pub fn lines_within(self, bytes: usize) -> Vec<String> {
        let mut lines = self.0;
        let is_new = |&at: &usize| !lines[..at].iter().any(|earlier| lines[at].repeats(earlier));
        let whole_size: usize = (0..lines.len()).filter(is_new).map(|at| lines[at].text.len() + 1).sum();
        let is_tight = whole_size > bytes;
        if is_tight {
            for line in &mut lines {
                cut(&mut line.text, (bytes / LARGEST_SHARE).max(SHORTEST_CUT));
            }
        }
        let mut room = Room { bytes };
        let mut is_kept = vec![false; lines.len()];
        for position in in_order_of_need(&lines) {
            // A request stands in for its constraint only as far as it is given.
            let is_said = (0..position).any(|at| (is_kept[at] || !is_tight) && lines[position].repeats(&lines[at]));
            is_kept[position] = !is_said && room.take(&lines[position].text);
        }
        let kept = lines.into_iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
        kept.map(|(line, _)| line.text).collect()
    }
}

/// The lines' positions: the first line of every topic, then the second of each, and so on.
fn in_order_of_need(lines: &[Line]) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..lines.len()).collect();
    positions.sort_by_cached_key(|&position| {
        let topic = lines[position].topic;
        let round = lines[..position].iter().filter(|line| line.topic == topic).count();
        let can_wait = topic == Topic::Done || topic == Topic::EarlierRequest && round > 1;
        (can_wait, round, topic as u8)
    });
    positions
}

/// It loses its middle, since a request often comes last.
fn cut(line: &mut String, bytes: usize) {
    if line.len() > bytes {
        let half = (bytes - GAP.len()) / 2;
        let middle = line.floor_char_boundary(half)..line.ceil_char_boundary(line.len() - half);
        line.replace_range(middle, GAP);
    }
}

/// A file's name may hold anything, a line end included.
fn listed(paths: Vec<String>, omitted: usize) -> String {
    let named: Vec<String> = paths.iter().take(MOST_FILES_NAMED).map(|path| brief(path)).collect();
    match omitted.saturating_add(paths.len() - named.len()) {
        0 => named.join(", "),
        all if named.is_empty() => text::count(all, "file"),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::todos::Todo;
    use crate::project::changes::ChangedFile;

    fn busy_session() -> Checkpoint {
        let mut checkpoint = Checkpoint::default();
        for prompt in [
            "Add export",
            "No, write CSV.",
            "Sort it. Never touch the schema.",
            "Test it",
            "yes",
        ] {
            checkpoint.on_prompt(prompt);
        }
        for (text, progress) in [
            ("Parse", Stage::Closed),
            ("Document", Stage::Pending),
            ("Quote", Stage::InProgress),
        ] {
            let (id, text) = (String::new(), text.to_owned());
            checkpoint.todos.push(Todo { id, text, progress });
        }
        checkpoint.on_edit("undone.py");
        checkpoint.on_edit("export.py");
        checkpoint.on_failure("pytest", "KeyError: 'payer'");
        checkpoint
    }

    #[test]
    fn the_persons_words_come_first_then_todos_then_gits_files_then_the_failure() {
        let changed = |path: &str| ChangedFile {
            path: path.to_owned(),
            ..ChangedFile::default()
        };
        let changes = Changes {
            uncommitted: vec![changed("by_shell.py"), changed("export.py")],
            ..Changes::default()
        };
        assert_eq!(
            Briefing::of(&busy_session(), Some(&changes)).lines_within(1000),
            [
                "Latest request: Test it",
                "Earlier request: Sort it. Never touch the schema.",
                "Correction: No, write CSV.",
                "Objective: Add export",
                "Constraint: Never touch the schema.",
                "To-do, in progress: Quote",
                "To-do: Document",
                "Files modified: export.py, by_shell.py",
                "Last failing command: `pytest`: KeyError: 'payer'",
            ]
        );
    }

    #[test]
    fn files_that_had_no_room_are_counted() {
        assert_eq!(listed(vec!["a.py".to_owned()], 2), "a.py and 2 more");
        assert_eq!(listed(Vec::new(), 2), "2 files");
    }

    #[test]
    fn long_prompts_crowd_out_no_other_topic() {
        let mut checkpoint = busy_session();
        for number in 0..30 {
            checkpoint.on_prompt(&format!("Step {number} must {}", "很长".repeat(400)));
        }
        let text = Briefing::of(&checkpoint, None).lines_within(2000).join("\n");
        assert!(text.len() < 2000);
        for fact in ["Step 29", "write CSV", "Add export", "Quote", "export.py", "KeyError"] {
            assert!(text.contains(fact), "{fact}");
        }
    }

    #[test]
    fn a_prohibition_is_given_once_wherever_its_prompt_is_cut() {
        let filler = "请看一下账单模块和报表的内容。".repeat(12);
        for (latest, label) in [
            (format!("{filler}{filler}不要修改 ZEBRA 表。"), "Latest request"),
            (format!("{filler}不要修改 ZEBRA 表。{filler}"), "Constraint"),
        ] {
            let mut checkpoint = Checkpoint::default();
            for number in 0..5 {
                checkpoint.on_prompt(&format!("第{number}步{filler}{filler}"));
            }
            checkpoint.on_prompt(&latest);
            let mut lines = Briefing::of(&checkpoint, None).lines_within(2000);
            lines.retain(|line| line.contains("不要修改 ZEBRA 表。"));
            assert!(lines.len() == 1 && lines[0].starts_with(label), "{lines:?}");
        }
    }
}
