//! What the agents' to-do tools have in common, and finding the latest list in a log.

use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::Deserialize;
use serde_json::Value;

use super::disk;
use super::host::Host;
use super::lenient::{self, Maybe};
use crate::memory::todos::{Stage, Todo, TodoChange};
use crate::text::logfile::Lines;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Item<'a> {
    content: &'a str,
    status: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WholeList<'a> {
    #[serde(borrow)]
    todos: Maybe<Vec<Item<'a>>>,
}

impl Item<'_> {
    pub fn todo(&self) -> Todo {
        todo(self.content, self.status)
    }
}

pub fn todo(text: &str, status: &str) -> Todo {
    Todo {
        id: String::new(),
        text: text.to_owned(),
        progress: progress(status),
    }
}

/// An item with a status that is not known stays open.
pub fn progress(status: &str) -> Stage {
    match status {
        "in_progress" => Stage::InProgress,
        "completed" | "cancelled" | "deleted" => Stage::Closed,
        _ => Stage::Pending,
    }
}

/// From a call or a result that holds the whole list each time.
pub fn whole_list(given: &Value) -> Option<TodoChange> {
    let items = lenient::read::<WholeList>(given).todos.get()?;
    Some(TodoChange::WholeList(items.iter().map(Item::todo).collect()))
}

/// An agent whose to-do tool may reach none of our hooks, but which logs each list whole.
#[derive(Debug)]
pub struct TodosInLog {
    pub log: PathBuf,
    /// Only the rows that hold this are parsed.
    pub marker: &'static str,
    pub list_in_row: fn(&Value) -> Option<Vec<Todo>>,
}

impl Host for TodosInLog {
    fn logged_todos(&self, last_bytes: u64) -> Option<Vec<Todo>> {
        if !self.log.is_file() {
            return None;
        }
        disk::if_present(self.latest_list(&self.log, last_bytes), &self.log)?
    }
}

impl TodosInLog {
    fn latest_list(&self, log: &Path, last_bytes: u64) -> std::io::Result<Option<Vec<Todo>>> {
        let mut lines = Lines::open(log, log.metadata()?.len().saturating_sub(last_bytes))?;
        let marker = memmem::Finder::new(self.marker);
        let mut latest = None;
        while let Some(line) = lines.next_line()? {
            // The first line may be the end of a row.
            if marker.find(line).is_some()
                && let Ok(row) = serde_json::from_slice(line)
            {
                latest = (self.list_in_row)(&row).or(latest);
            }
        }
        Ok(latest)
    }
}
