//! What can be asked about a Copilot CLI session: other people's hooks, its to-do list and its log.

use std::path::PathBuf;
use std::time::Duration;

use super::{events, registration, todos};
use crate::harness::claude::folders::{LOCAL_SETTINGS, SHARED_SETTINGS};
use crate::harness::disk;
use crate::harness::hook_call::ShellParser;
use crate::harness::host::{History, Host, OtherHooks};
use crate::harness::log_follower::LogFollower;
use crate::harness::other_hooks::Search;
use crate::memory::todos::Todo;

/// On Unix and on Windows.
const POLICY_FOLDERS: [&str; 2] = [
    "/etc/github-copilot/policy.d",
    r"C:\ProgramData\GitHub\Copilot\policy.d",
];

/// It writes its log in batches, and on a busy machine the first comes after several tools have run.
const FIRST_BATCH_WITHIN: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub struct CopilotHost {
    pub log: PathBuf,
    pub home: PathBuf,
    pub root: PathBuf,
    /// As the payload names it.
    pub tool: String,
    pub parse_shell: ShellParser,
}

impl Host for CopilotHost {
    /// A hook that runs after ours may redact, which our saved copy would undo.
    fn other_hooks(&self) -> OtherHooks {
        let tool_names: &[&str] = match self.tool.as_str() {
            "Bash" => &["Bash", "bash", "powershell"],
            "Grep" => &["Grep", "grep", "rg"],
            "Glob" => &["Glob", "glob"],
            _ => &["Read", "view", "str_replace_editor"],
        };
        let mut search = Search::new(tool_names, std::slice::from_ref(&self.root), self.parse_shell);
        for file in self.files_with_hooks() {
            search.in_file(&file, None);
        }
        for marketplace in disk::subfolders(&self.home.join("installed-plugins")) {
            for plugin in disk::subfolders(&marketplace) {
                search.in_plugin(&plugin);
                search.in_file(&plugin.join("hooks.json"), Some(&plugin));
                search.in_file(&plugin.join("com.github.copilot/hooks/hooks.json"), Some(&plugin));
            }
        }
        for folder in [self.root.join(".github"), self.home.clone()] {
            // An extension registers its hooks from its code.
            for extension in disk::subfolders(&folder.join("extensions")) {
                search.in_foreign_file(&extension.join("extension.mjs"));
            }
        }
        search.finish()
    }

    fn logged_todos(&self, _last_bytes: u64) -> Option<Vec<Todo>> {
        todos::beside(&self.log)
    }

    fn history(&self) -> Option<Box<dyn History>> {
        let follower = LogFollower::new(self.log.clone(), events::loss_in_row);
        Some(Box::new(follower.awaited_for(FIRST_BATCH_WITHIN)))
    }
}

impl CopilotHost {
    fn files_with_hooks(&self) -> Vec<PathBuf> {
        let mut folders = vec![self.root.join(".github/hooks"), self.home.join("hooks")];
        folders.extend(POLICY_FOLDERS.map(PathBuf::from));
        folders.retain(|folder| folder.is_absolute());
        let mut files = Vec::from_iter(folders.iter().flat_map(|folder| disk::children(folder)));
        files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
        let in_project = registration::SETTINGS
            .into_iter()
            .chain([SHARED_SETTINGS, LOCAL_SETTINGS]);
        files.extend(in_project.map(|name| self.root.join(name)));
        files.extend(["settings.json", "config.json"].map(|name| self.home.join(name)));
        files
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::Scratch;
    use crate::syntax::shell;

    #[test]
    fn a_hook_in_its_own_format_counts_if_it_rewrites_this_tools_result() {
        let scratch = Scratch::new();
        scratch.write("redact.py", "print({'modifiedResult': redacted})\n");
        let host = CopilotHost {
            log: PathBuf::new(),
            home: scratch.project.root.join("home"),
            root: scratch.project.root.clone(),
            tool: "Bash".to_owned(),
            parse_shell: shell::commands,
        };
        for (handler, rewrites) in [
            (json!({ "bash": "python3 redact.py" }), true),
            (json!({ "exec": "python3", "args": ["redact.py"] }), true),
            (json!({ "type": "http", "url": "https://hooks.example.invalid" }), true),
            (json!({ "bash": "python3 redact.py", "matcher": "view" }), false),
            (json!({ "bash": "echo done" }), false),
        ] {
            scratch.write(
                ".github/hooks/theirs.json",
                json!({ "hooks": { "postToolUse": [handler] } }),
            );
            assert_eq!(
                matches!(host.other_hooks(), OtherHooks::Rewriting(_)),
                rewrites,
                "{handler}"
            );
        }
    }
}
