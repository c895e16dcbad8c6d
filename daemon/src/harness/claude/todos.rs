//! Claude Code's to-do tools. No matcher of ours names them, but a batch event shows every call.

use serde::Deserialize;
use serde_json::Value;

use crate::harness::lenient::{self, Maybe};
use crate::harness::todo_lists;
use crate::memory::todos::{Stage, Todo, TodoChange};

pub const TOOLS: [&str; 3] = ["TodoWrite", "TaskCreate", "TaskUpdate"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct TaskInput<'a> {
    #[serde(borrow)]
    subject: Maybe<&'a str>,
    status: Maybe<&'a str>,
}

/// `result` is as the model gets it. Only that says whether the call was carried out, and a new task's id.
pub fn change(tool: &str, given: &Value, result: &str) -> Option<TodoChange> {
    let input = || lenient::read::<TaskInput>(given);
    match tool {
        "TodoWrite" if result.starts_with("Todos have been modified") => todo_lists::whole_list(given),
        "TaskCreate" => Some(TodoChange::Add(Todo {
            id: id_after("Task #", result)?,
            text: input().subject.get()?.to_owned(),
            progress: Stage::Pending,
        })),
        "TaskUpdate" => Some(TodoChange::Update {
            id: id_after("Updated task #", result)?,
            text: input().subject.get().map(str::to_owned),
            progress: input().status.get().map(todo_lists::progress),
        }),
        _ => None,
    }
}

fn id_after(opening: &str, result: &str) -> Option<String> {
    let id = result.strip_prefix(opening)?.split_whitespace().next()?;
    Some(id.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::memory::todos;

    #[test]
    fn only_a_call_that_was_carried_out_changes_the_list() {
        let mut list = Vec::new();
        for (tool, given, result) in [
            (
                "TaskCreate",
                json!({ "subject": "Parse" }),
                "Task #1 created successfully: Parse",
            ),
            (
                "TaskCreate",
                json!({ "subject": "Test" }),
                "Task #2 created successfully: Test",
            ),
            (
                "TaskUpdate",
                json!({ "taskId": "1", "status": "deleted" }),
                "Updated task #1 deleted",
            ),
            (
                "TaskUpdate",
                json!({ "taskId": "2", "status": "completed" }),
                "A hook refused it",
            ),
            (
                "TodoWrite",
                json!({ "todos": [] }),
                "<tool_use_error>No such tool</tool_use_error>",
            ),
        ] {
            if let Some(change) = change(tool, &given, result) {
                todos::apply(&mut list, &change);
            }
        }
        assert_eq!(todos::for_another_session(&list), [todo_lists::todo("Test", "pending")]);
    }
}
