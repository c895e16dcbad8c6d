//! Grok's to-do list in its transcript, for hooks that were registered before their matcher named `todo_write`.

use serde::Deserialize;
use serde_json::Value;

use crate::harness::lenient;
use crate::harness::todo_lists::{Item, TodosInLog};
use crate::memory::todos::Todo;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row<'a> {
    #[serde(borrow)]
    params: Params<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Params<'a> {
    #[serde(borrow)]
    update: Update<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Update<'a> {
    session_update: &'a str,
    entries: Vec<Item<'a>>,
}

pub fn in_transcript(transcript: &str) -> TodosInLog {
    TodosInLog {
        log: transcript.into(),
        marker: "\"plan\"",
        list_in_row,
    }
}

fn list_in_row(row: &Value) -> Option<Vec<Todo>> {
    let update = lenient::read::<Row>(row).params.update;
    (update.session_update == "plan").then(|| update.entries.iter().map(Item::todo).collect())
}
