//! OpenCode's database, as a story. It also holds credentials, so only sessions, messages and their parts are read.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use crate::handover::{Said, Source};
use crate::harness::logs::{self, Listener};
use crate::harness::patch;
use crate::project::Project;
use crate::store::open_read_only;
use crate::text::json::string;

pub fn sessions(file: &Path, project: &Project) -> Result<Vec<Source>> {
    let db = open_read_only(file)?;
    let mut select = db.prepare(
        "SELECT id, directory, ifnull((SELECT max(time_updated) FROM message WHERE session_id = session.id), time_updated)
         FROM session WHERE parent_id IS NULL ORDER BY time_updated DESC LIMIT 2000",
    )?;
    let rows: Vec<(String, String, i64)> = select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let source = |(id, _, at)| {
        Ok(Source {
            agent: "opencode".to_owned(),
            id,
            updated_at: Timestamp::from_millisecond(at)?,
            file: Some(file.to_owned()),
        })
    };
    rows.into_iter()
        .filter(|row| logs::is_in(&row.1, project))
        .map(source)
        .collect()
}

pub fn read(file: &Path, session: &str, listener: Listener) -> Result<()> {
    let db = open_read_only(file)?;
    let mut select = db.prepare(
        "SELECT part.time_created, message.data ->> 'role', part.data FROM message JOIN part ON message_id = message.id
         WHERE message.session_id = ? AND message.data ->> 'mode' IS NOT 'compaction' ORDER BY message.time_created, message.id, part.id",
    )?;
    for row in select.query_map([session], |row| <(i64, String, String)>::try_from(row))? {
        let (at, role, part) = row?;
        let (at, part): (_, Value) = (
            Timestamp::from_millisecond(at)?.to_string(),
            serde_json::from_str(&part).unwrap_or_default(),
        );
        let (state, mut tell) = (&part["state"], |said| listener(&at, said));
        match (string(&part["type"]), string(&part["tool"])) {
            ("text", _) if part["synthetic"] != true => tell(if role == "user" { Said::Prompt } else { Said::Answer }(
                string(&part["text"]).to_owned(),
            )),
            ("tool", "edit" | "write") => tell(Said::Edit(string(&state["input"]["filePath"]).into())),
            ("tool", "apply_patch") => patch::edits(string(&state["input"]["patchText"]), Path::new(""))
                .into_iter()
                .for_each(|edit| tell(Said::Edit(edit.path))),
            ("tool", name) => {
                tell(Said::Call(logs::call(name, &state["input"])));
                tell(Said::Result(
                    state["output"].as_str().unwrap_or(string(&state["error"])).to_owned(),
                ));
            }
            _ => {}
        }
    }
    Ok(())
}
