//! Whether Claude Code keeps an auto-memory for a project, and in which folder.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use wolf_protocol::platform::real_path;
use wolf_protocol::project::GitDirs;

use super::folders::{self, CONFIG_VARIABLE, LOCAL_SETTINGS, SHARED_SETTINGS};
use super::hook_places;
use crate::harness::disk;
use crate::harness::lenient::{self, Maybe};
use crate::project::{Project, git, repository_around, user_home};

const OFF_SWITCH: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
const BARE_MODE: &str = "CLAUDE_CODE_SIMPLE";
const REMOTE_MODE: &str = "CLAUDE_CODE_REMOTE";
/// It takes the place of the configuration folder.
const REMOTE_BASE: &str = "CLAUDE_CODE_REMOTE_MEMORY_DIR";
const FOLDER_OVERRIDE: &str = "CLAUDE_COWORK_MEMORY_PATH_OVERRIDE";
const FOLDER_VARIABLES: [&str; 3] = [CONFIG_VARIABLE, REMOTE_BASE, FOLDER_OVERRIDE];

/// Those of a hook, or of this process.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    auto_memory_enabled: Maybe<bool>,
    auto_memory_directory: Maybe<String>,
    env: HashMap<String, Value>,
}

struct SettingsFile {
    settings: Settings,
    /// Its path, if a clone could have brought it.
    in_project: Option<PathBuf>,
}

struct Sources<'a> {
    /// An earlier one overrides a later one.
    files: Vec<SettingsFile>,
    variables: Variables<'a>,
    config_dir: PathBuf,
}

/// `None` where auto-memory is off, and where a file that git tracks chooses the folder: a repository has no say in
/// where we write, and Claude would not read what we wrote elsewhere.
pub fn folder(project: &Project, variables: Variables) -> Option<PathBuf> {
    let sources = Sources::of(project, variables);
    if !sources.is_on() || sources.files.iter().any(SettingsFile::moves_folders_and_is_tracked) {
        return None;
    }
    if let Some(folder) = sources.variable(FOLDER_OVERRIDE).as_deref().and_then(usable_folder) {
        return Some(folder);
    }
    if let Some((file, named)) = sources.named_folder()
        && let Some(folder) = usable_folder(named)
    {
        return (!file.is_tracked()).then_some(folder);
    }
    let base = sources.variable(REMOTE_BASE).map_or(sources.config_dir, PathBuf::from);
    let name = folders::folder_name(&repository_of(project));
    Some(base.join("projects").join(name).join("memory"))
}

impl<'a> Sources<'a> {
    fn of(project: &Project, variables: Variables<'a>) -> Self {
        let config_dir = folders::config_dir(variables(CONFIG_VARIABLE).as_deref());
        let start = variables("CLAUDE_PROJECT_DIR").map_or(project.root.clone(), PathBuf::from);
        let managed = variables("CLAUDE_CODE_MANAGED_SETTINGS_PATH").map(PathBuf::from);

        // Local settings hold for the whole repository. Shared ones hold only where the agent starts.
        let mut local_dirs = vec![start.clone(), project.root.clone()];
        local_dirs.extend(project.git.as_ref().and_then(GitDirs::main_checkout));
        local_dirs.dedup();
        let mut of_project: Vec<PathBuf> = local_dirs.iter().map(|dir| dir.join(LOCAL_SETTINGS)).collect();
        of_project.push(start.join(SHARED_SETTINGS));

        let read = |path: PathBuf, is_in_project: bool| SettingsFile {
            settings: lenient::read(&disk::json_or_null(&path)),
            in_project: is_in_project.then_some(path),
        };
        let managed = hook_places::managed_files(&config_dir, managed.as_deref());
        let mut files: Vec<SettingsFile> = managed.into_iter().rev().map(|path| read(path, false)).collect();
        files.extend(of_project.into_iter().map(|path| read(path, true)));
        files.push(read(config_dir.join("settings.json"), false));
        Self {
            files,
            variables,
            config_dir,
        }
    }

    /// The settings' `env` overrides the shell's. A hook has both, but a person's own shell does not.
    fn variable(&self, name: &str) -> Option<String> {
        let value = match self.files.iter().find_map(|file| file.settings.env.get(name)) {
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
            None => (self.variables)(name)?,
        };
        (!value.is_empty()).then_some(value)
    }

    fn switch(&self, name: &str) -> Option<bool> {
        match self.variable(name)?.trim().to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    fn is_on(&self) -> bool {
        if let Some(is_off) = self.switch(OFF_SWITCH) {
            return !is_off;
        }
        let has_nowhere_to_keep_it = self.switch(REMOTE_MODE) == Some(true) && self.variable(REMOTE_BASE).is_none();
        if self.switch(BARE_MODE) == Some(true) || has_nowhere_to_keep_it {
            return false;
        }
        let mut stated = self.files.iter().map(|file| file.settings.auto_memory_enabled.get());
        stated.find_map(|is_enabled| is_enabled).unwrap_or(true)
    }

    /// Only the first that is named counts, even if it is of no use.
    fn named_folder(&self) -> Option<(&SettingsFile, &str)> {
        let mut files = self.files.iter();
        files.find_map(|file| Some((file, file.settings.auto_memory_directory.as_ref()?.as_str())))
    }
}

impl SettingsFile {
    fn moves_folders_and_is_tracked(&self) -> bool {
        let is_set = |name: &&str| self.settings.env.contains_key(*name);
        FOLDER_VARIABLES.iter().any(is_set) && self.is_tracked()
    }

    /// Git is asked where the file really lies, which may be behind a link or in a submodule. No answer is a yes.
    fn is_tracked(&self) -> bool {
        let Some(path) = &self.in_project else {
            return false;
        };
        let real = real_path(path).unwrap_or_else(|_gone| path.clone());
        let (Some(dir), Some(name)) = (real.parent(), real.file_name()) else {
            return true;
        };
        if repository_around(dir).is_none() {
            return false;
        }
        let pattern = format!(":(literal,icase){}", name.display());
        git::output(dir, &["ls-files", "--", &pattern]).is_none_or(|listed| !listed.is_empty())
    }
}

/// Claude passes over a relative path, the root, and a `~/` that does not lead below the home.
fn usable_folder(named: &str) -> Option<PathBuf> {
    let Some(in_home) = named.strip_prefix("~/").or(named.strip_prefix("~\\")) else {
        let path = Path::new(named);
        return (path.is_absolute() && path.parent().is_some()).then(|| path.to_owned());
    };
    let mut below = PathBuf::new();
    for part in Path::new(in_home).components() {
        match part {
            Component::Normal(name) => below.push(name),
            Component::ParentDir if !below.pop() => return None,
            _ => {}
        }
    }
    below.file_name().is_some().then(|| user_home().join(below))
}

fn repository_of(project: &Project) -> PathBuf {
    match &project.git {
        // The worktrees of a bare repository go by its git directory.
        Some(git) if git.is_linked() => git.main_checkout().unwrap_or_else(|| git.common.clone()),
        Some(git) => git.work_tree.clone(),
        None => project.root.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_absolute_or_below_the_home() {
        assert_eq!(usable_folder("~/a/../b/"), Some(user_home().join("b")));
        for useless in ["", "notes", "./notes", "/", "~", "~/", "~/.", "~/../other"] {
            assert_eq!(usable_folder(useless), None, "{useless}");
        }
    }
}
