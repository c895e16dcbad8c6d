//! The to-do list that an agent keeps with a tool of its own.

use serde::{Deserialize, Serialize};

use super::brief::brief;
use crate::text;

const MOST_TODOS: usize = 100;
const LONGEST_TODO: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Pending,
    InProgress,
    /// Done, cancelled or deleted.
    Closed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Todo {
    /// Empty where the agent always writes its whole list, and for an item that was handed over.
    pub id: String,
    pub text: String,
    pub progress: Stage,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TodoChange {
    WholeList(Vec<Todo>),
    Add(Todo),
    /// What is `None` stays as it was.
    Update {
        id: String,
        text: Option<String>,
        progress: Option<Stage>,
    },
}

impl Todo {
    pub fn is_open(&self) -> bool {
        self.progress != Stage::Closed
    }
}

/// Closed items stay for as long as there is room, because an update may open one again.
pub fn apply(todos: &mut Vec<Todo>, change: &TodoChange) {
    match change {
        TodoChange::WholeList(list) => *todos = list.iter().map(fit_to_store).collect(),
        TodoChange::Add(new) => {
            // No update could ever close an item without an id, so the agent's own list takes their place.
            todos.retain(|known| !known.id.is_empty() && known.id != new.id);
            todos.push(fit_to_store(new));
        }
        TodoChange::Update { id, text, progress } => {
            if let Some(todo) = todos.iter_mut().find(|known| known.id == *id) {
                todo.progress = progress.unwrap_or(todo.progress);
                if let Some(text) = text {
                    todo.text = short_line(text);
                }
            }
        }
    }
    todos.retain(|todo| !todo.text.is_empty());
    if todos.len() > MOST_TODOS {
        todos.retain(Todo::is_open);
        todos.truncate(MOST_TODOS);
    }
}

/// The open items, without the ids that only their own session knows.
pub fn for_another_session(todos: &[Todo]) -> Vec<Todo> {
    let open = todos.iter().filter(|todo| todo.is_open()).take(MOST_TODOS);
    open.map(|todo| Todo {
        id: String::new(),
        ..fit_to_store(todo)
    })
    .collect()
}

fn fit_to_store(todo: &Todo) -> Todo {
    Todo {
        text: short_line(&todo.text),
        ..todo.clone()
    }
}

fn short_line(text: &str) -> String {
    text::clip(&brief(text), LONGEST_TODO).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn todo(id: &str, text: &str) -> Todo {
        Todo {
            id: id.to_owned(),
            text: text.to_owned(),
            progress: Stage::Pending,
        }
    }

    #[test]
    fn items_are_added_masked_and_closed_by_id_and_those_handed_over_give_way() {
        let close = |id: &str| TodoChange::Update {
            id: id.to_owned(),
            text: None,
            progress: Some(Stage::Closed),
        };
        let mut todos = vec![todo("", "Handed over")];
        for change in [
            TodoChange::Add(todo("1", "Parse")),
            TodoChange::Add(todo("2", "Log in with password=hunter22")),
            close("1"),
            close("9"),
        ] {
            apply(&mut todos, &change);
        }
        assert_eq!(for_another_session(&todos), [todo("", "Log in with password=[masked]")]);
    }
}
