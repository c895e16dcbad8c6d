//! Codex's rollouts, as a story.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::handover::{Said, Source};
use crate::harness::logs::{self, Listener};
use crate::project::Project;
use crate::text::json::{items, string};
use crate::text::logfile;

/// A command's row holds up to 64 KiB of its output, more than once.
const TAIL_BYTES: u64 = 256 << 10;
const MOST_LOOKED_AT: usize = 2000;

pub fn files(home: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let all = ["sessions", "archived_sessions"]
        .map(|name| logfile::files_under(&home.join(name)))
        .into_iter()
        .flatten();
    all.filter(|file| file.to_string_lossy().trim_end_matches(".zst").ends_with(".jsonl"))
}

/// The hook is not told how a command ended, but the rollout usually has it by then.
pub fn exit_code(rollout: &str, call_id: &str) -> Option<i64> {
    let mut file =
        std::fs::File::open(Some(Path::new(rollout)).filter(|path| path.is_file() && !call_id.is_empty())?).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL_BYTES)))
        .ok()?;
    let mut tail = Vec::with_capacity(TAIL_BYTES as usize);
    file.take(2 * TAIL_BYTES).read_to_end(&mut tail).ok()?;
    memchr::memmem::rfind_iter(&tail, call_id).take(4).find_map(|at| {
        let line = &tail[memchr::memrchr(b'\n', &tail[..at]).map_or(0, |end| end + 1)..];
        let row: Value = serde_json::Deserializer::from_slice(line).into_iter().next()?.ok()?;
        row["payload"]["item"]["exit_code"]
            .as_i64()
            .filter(|_| row["payload"]["item"]["id"] == call_id)
    })
}

pub fn sessions(home: &Path, project: &Project) -> Vec<Source> {
    let mut all: Vec<PathBuf> = files(home).collect();
    all.sort_by_cached_key(|file| std::cmp::Reverse(file.metadata().and_then(|metadata| metadata.modified()).ok()));
    let source = |file: &PathBuf| {
        let meta = logfile::rows(file).ok()?.next()?["payload"].take();
        logs::source(
            "codex",
            meta["id"].as_str().filter(|_| !meta["source"].is_object())?,
            file,
            string(&meta["cwd"]),
            project,
        )
    };
    all.iter().take(MOST_LOOKED_AT).filter_map(source).collect()
}

pub fn read(file: &Path, listener: Listener) -> std::io::Result<()> {
    for row in logfile::rows(file)?.filter(|row| row["type"] == "event_msg") {
        let (event, mut tell) = (&row["payload"], |said| listener(string(&row["timestamp"]), said));
        let item = &event["item"];
        match item["type"].as_str().unwrap_or(string(&event["type"])) {
            "UserMessage" => tell(Said::Prompt(logs::text_of(&item["content"]))),
            "AgentMessage" => tell(Said::Answer(logs::text_of(&item["content"]))),
            "user_message" => tell(Said::Prompt(string(&event["message"]).to_owned())),
            "agent_message" => tell(Said::Answer(string(&event["message"]).to_owned())),
            "CommandExecution" => {
                tell(Said::Call(format!(
                    "Bash {}",
                    items(&item["command"]).last().map_or("", string)
                )));
                tell(Said::Result(format!(
                    "Exit code {}\n{}",
                    item["exit_code"],
                    string(&item["aggregated_output"])
                )));
            }
            "FileChange" => item["changes"]
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(path, _)| tell(Said::Edit(path.into()))),
            _ => {}
        }
    }
    Ok(())
}
