//! Claude Code's transcripts, as a story.

use std::path::Path;

use serde_json::Value;

use super::folders::folder_name;
use crate::handover::{Said, Source};
use crate::harness::logs::{self, Listener};
use crate::project::Project;
use crate::text::json::{items, string};
use crate::text::logfile;

/// Rows that look like prompts, but that the program wrote.
const NOT_TYPED: [&str; 6] = [
    "<local-command",
    "<command-",
    "<task-notification",
    "<system-reminder",
    "<bash-",
    "[Request interrupted",
];

pub fn sessions(projects: &Path, project: &Project) -> Vec<Source> {
    // A session that started in a subfolder has a longer folder name. Other projects may have, too.
    let prefix: String = folder_name(&project.root).chars().take(200).collect();
    let folders = std::fs::read_dir(projects)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|folder| folder.file_name().to_string_lossy().starts_with(&prefix));
    let files = folders
        .flat_map(|folder| std::fs::read_dir(folder.path()))
        .flatten()
        .flatten()
        .map(|file| file.path());
    let source = |file: std::path::PathBuf| {
        let id = file.file_name()?.to_str()?.strip_suffix(".jsonl")?;
        let row = logfile::rows(&file).ok()?.take(50).find(|row| row["cwd"].is_string())?;
        logs::source("claude", id, &file, string(&row["cwd"]), project)
    };
    files.filter_map(source).collect()
}

pub fn read(file: &Path, listener: Listener) -> std::io::Result<()> {
    let is_spoken = |row: &Value| {
        ["isMeta", "isCompactSummary", "isSidechain"]
            .iter()
            .all(|flag| row[flag] != true)
    };
    for row in logfile::rows(file)?.filter(|row| matches!(string(&row["type"]), "user" | "assistant") && is_spoken(row))
    {
        let content = &row["message"]["content"];
        for block in items(content).chain(content.is_string().then_some(content)) {
            let (text, input) = (block.as_str().unwrap_or(string(&block["text"])), &block["input"]);
            let said = match (block["type"].as_str().unwrap_or("text"), string(&block["name"])) {
                ("text", _) if row["type"] == "assistant" => Said::Answer(text.to_owned()),
                ("text", _) if !NOT_TYPED.iter().any(|opening| text.starts_with(opening)) => {
                    Said::Prompt(text.to_owned())
                }
                ("tool_use", "Edit" | "MultiEdit" | "Write") => Said::Edit(string(&input["file_path"]).into()),
                ("tool_use", name) => Said::Call(logs::call(name, input)),
                ("tool_result", _) => Said::Result(logs::text_of(&block["content"])),
                _ => continue,
            };
            listener(string(&row["timestamp"]), said);
        }
    }
    Ok(())
}
