//! Gemini CLI's settings files, and what in them bears on our hooks.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::tools;
use crate::harness::disk;
use crate::harness::lenient::{self, Maybe};
use crate::harness::log_reading::{self, Variables};

pub const FOLDER: &str = ".gemini";
/// In the user's home, and in the folder that it is started in. It looks in no folder above that one.
pub const FILE: &str = ".gemini/settings.json";
/// On Linux, macOS and Windows.
const SYSTEM_FOLDERS: [&str; 3] = [
    "/etc/gemini-cli",
    "/Library/Application Support/GeminiCli",
    r"C:\ProgramData\gemini-cli",
];
const USUAL_LONGEST_OUTPUT: usize = 40_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options<'a> {
    #[serde(borrow)]
    pub hooks_config: HookSwitches<'a>,
    tools: Tools<'a>,
    experimental: Experimental,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct HookSwitches<'a> {
    pub enabled: Maybe<bool>,
    /// By name.
    #[serde(borrow)]
    pub disabled: Vec<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tools<'a> {
    /// The only tools that it has.
    #[serde(borrow)]
    core: Maybe<Vec<&'a str>>,
    exclude: Vec<&'a str>,
    truncate_tool_output_threshold: Maybe<i64>,
}

/// With either, it rewrites results and history in ways that neither a hook nor its log shows.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Experimental {
    context_management: bool,
    generalist_profile: bool,
}

/// What becomes of a tool's result after our hook has seen it.
#[derive(Debug, PartialEq)]
pub struct Handling {
    /// Of a longer output of the shell, the model gets only this many characters.
    pub longest_output: usize,
    pub allows_stand_ins: bool,
}

pub fn home(variables: Variables) -> PathBuf {
    log_reading::chosen_folder(variables("GEMINI_CLI_HOME"), "")
}

/// Each overrides those before it.
pub fn files(variables: Variables, started_in: &Path) -> Vec<PathBuf> {
    let system_files = |variable, name: &str| match variables(variable) {
        Some(chosen) => vec![PathBuf::from(chosen)],
        None => {
            let files = SYSTEM_FOLDERS.iter().map(|folder| Path::new(folder).join(name));
            files.filter(|file| file.is_absolute()).collect()
        }
    };
    let mut files = system_files("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "system-defaults.json");
    files.extend([home(variables).join(FILE), started_in.join(FILE)]);
    files.extend(system_files("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "settings.json"));
    files
}

impl Handling {
    pub fn by(files: &[PathBuf]) -> Self {
        let mut handling = Self {
            longest_output: USUAL_LONGEST_OUTPUT,
            allows_stand_ins: true,
        };
        for file in files {
            let document = disk::commented_json_or_null(file);
            let options: Options = lenient::read(&document);
            if let Some(characters) = options.tools.truncate_tool_output_threshold.get() {
                // Zero or less turns the cut off.
                handling.longest_output = if characters > 0 {
                    characters as usize
                } else {
                    usize::MAX
                };
            }
            let manages_context = options.experimental.context_management || options.experimental.generalist_profile;
            handling.allows_stand_ins &= options.tools.can_read() && !manages_context;
        }
        handling
    }
}

impl Tools<'_> {
    fn can_read(&self) -> bool {
        let is_listed = |names: &Vec<&str>| names.contains(&tools::READ) || names.contains(&"ReadFileTool");
        self.core.as_ref().is_none_or(is_listed) && !is_listed(&self.exclude)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::Scratch;

    #[test]
    fn a_stand_in_needs_the_read_tool_and_a_context_that_is_left_as_it_is() {
        let scratch = Scratch::new();
        for (settings, is_allowed) in [
            (json!({}), true),
            (json!({ "tools": { "core": ["read_file"] } }), true),
            (json!({ "tools": { "core": ["run_shell_command"] } }), false),
            (json!({ "tools": { "exclude": ["ReadFileTool"] } }), false),
            (json!({ "experimental": { "contextManagement": true } }), false),
        ] {
            scratch.write(FILE, format!("// Mine\n{settings}"));
            let handling = Handling::by(&[scratch.project.root.join(FILE)]);
            assert_eq!(handling.allows_stand_ins, is_allowed, "{settings}");
        }
    }
}
