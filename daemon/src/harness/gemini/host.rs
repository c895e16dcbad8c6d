//! What can be asked about a Gemini CLI session: other people's hooks, and its log.

use std::path::PathBuf;

use super::{chats, settings, tools};
use crate::harness::hook_table::{Group, Settings};
use crate::harness::host::{History, Host, OtherHooks};
use crate::harness::log_follower::LogFollower;
use crate::harness::{disk, lenient};

#[derive(Debug)]
pub struct GeminiHost {
    /// Of the event's conversation.
    pub log: PathBuf,
    pub home: PathBuf,
    pub settings_files: Vec<PathBuf>,
    pub tool: String,
}

impl Host for GeminiHost {
    /// Any hook on the result counts, since our stand-in would drop even a note that it adds. So does one on reads,
    /// which would get the stand-in.
    fn other_hooks(&self) -> OtherHooks {
        let extensions = disk::subfolders(&self.home.join(settings::FOLDER).join("extensions"));
        let mut files = self.settings_files.clone();
        files.extend(extensions.iter().map(|extension| extension.join("hooks/hooks.json")));
        for file in files {
            let document = disk::commented_json_or_null(&file);
            let table: Settings = lenient::read(&document);
            let mut groups = table.hooks.get("AfterTool").into_iter().flatten();
            if groups.any(|group| is_anothers_for(group, &self.tool) || is_anothers_for(group, tools::READ)) {
                return OtherHooks::Rewriting(file.display().to_string());
            }
        }
        OtherHooks::None
    }

    fn history(&self) -> Option<Box<dyn History>> {
        Some(Box::new(LogFollower::new(self.log.clone(), chats::loss_in_row)))
    }
}

fn is_anothers_for(group: &Group, tool: &str) -> bool {
    // `*`, and a pattern that only JavaScript understands, may match anything.
    let is_matched = || regex::Regex::new(group.matcher.trim()).map_or(true, |pattern| pattern.is_match(tool));
    group.handlers.iter().any(|handler| !handler.is_ours()) && is_matched()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::Scratch;

    #[test]
    fn another_hook_counts_if_it_would_see_the_result_or_its_stand_in() {
        let scratch = Scratch::new();
        let host = GeminiHost {
            log: PathBuf::new(),
            home: scratch.project.root.clone(),
            settings_files: Vec::new(),
            tool: tools::SHELL.to_owned(),
        };
        for (matcher, command, counts) in [
            ("*", "redact", true),
            ("shell", "redact", true),
            ("read_.*", "redact", true),
            ("write_file|replace", "format", false),
            ("", "/bin/wolf-hook gemini", false),
        ] {
            let group = json!({ "matcher": matcher, "hooks": [{ "command": command }] });
            let file = ".gemini/extensions/theirs/hooks/hooks.json";
            scratch.write(file, json!({ "hooks": { "AfterTool": [group] } }));
            assert_eq!(host.other_hooks() != OtherHooks::None, counts, "{matcher}");
        }
    }
}
