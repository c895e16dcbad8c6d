//! Finding the file that a word of a hook's command names.

use std::path::{Path, PathBuf};

use wolf_protocol::platform::real_path;

use crate::harness::disk;
use crate::platform::separators::PROGRAM_ENDINGS;
use crate::project::{normalise, user_home};
use crate::text::regex;

const INTERPRETERS: [&str; 20] = [
    "bash",
    "bun",
    "cmd",
    "dash",
    "deno",
    "env",
    "jq",
    "node",
    "perl",
    "php",
    "powershell",
    "pwsh",
    "python",
    "python3",
    "ruby",
    "sh",
    "timeout",
    "tsx",
    "uv",
    "zsh",
];
/// They name the reply field too, and a script that calls one does not rewrite by that.
const OUR_PROGRAMS: [&str; 3] = ["wolfctl", "wolfd", "wolf-hook"];
const USUAL_FOLDERS_IN_HOME: [&str; 4] = [".local/bin", ".cargo/bin", "go/bin", ".bun/bin"];
const SYSTEM_FOLDERS: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

pub struct Folders<'a> {
    pub project: &'a [PathBuf],
    pub plugin: Option<&'a Path>,
}

pub fn is_interpreter(name: &str) -> bool {
    INTERPRETERS.contains(&name.trim_end_matches(".exe"))
}

/// One that is not worth looking into.
pub fn is_system_program(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    is_interpreter(&name) || OUR_PROGRAMS.contains(&&*stem) || file.starts_with("/bin") || file.starts_with("/usr/bin")
}

impl Folders<'_> {
    /// In the project, the plugin, the home folder or on the path.
    pub fn find(&self, word: &str) -> Option<PathBuf> {
        let (bases, relative) = match leading_variable(word) {
            Some(("~" | "HOME", rest)) => (vec![user_home()], rest),
            Some((_, rest)) => (self.plugin_then_project(), rest),
            None if word.contains(['/', '\\']) => (self.project_then_plugin(), word),
            None => (self.project_then_path(), word),
        };
        let names: Vec<String> = PROGRAM_ENDINGS
            .iter()
            .map(|ending| format!("{relative}{ending}"))
            .collect();
        let mut candidates = bases
            .iter()
            .flat_map(|base| names.iter().map(|name| normalise(&base.join(name))));
        let found = candidates.find(|file| file.is_file())?;
        // A program installed by a package manager is a link into its package.
        if found.is_symlink() && !is_system_program(&found) {
            return disk::if_present(real_path(&found), &found);
        }
        Some(found)
    }

    fn plugin_then_project(&self) -> Vec<PathBuf> {
        let mut folders = Vec::from_iter(self.plugin.map(Path::to_owned));
        folders.extend_from_slice(self.project);
        folders
    }

    fn project_then_plugin(&self) -> Vec<PathBuf> {
        let mut folders = self.project.to_vec();
        folders.extend(self.plugin.map(Path::to_owned));
        folders
    }

    fn project_then_path(&self) -> Vec<PathBuf> {
        let home = user_home();
        let mut folders = self.project.to_vec();
        folders.extend(USUAL_FOLDERS_IN_HOME.map(|folder| home.join(folder)));
        folders.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
        folders.extend(SYSTEM_FOLDERS.map(PathBuf::from));
        folders
    }
}

/// The name of the variable, or `~`, that a path starts with, and the rest of the path.
fn leading_variable(word: &str) -> Option<(&str, &str)> {
    let start = regex!(r#"^(?:"?\$\{?(\w+)(?::-[^}]*)?\}?"?|(~))[/\\]"#).captures(word)?;
    let (whole, [name]) = start.extract();
    Some((name, &word[whole.len()..]))
}
