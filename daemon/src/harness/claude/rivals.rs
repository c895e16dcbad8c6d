//! Other hooks that rewrite shell results. Rewrites race and the last one wins, so ours could undo
//! a redaction: where another is known, we stand aside.

use std::path::Path;

use serde_json::Value;
use wolf_protocol::Envelope;

use super::registration::{LOCAL, SHARED, read_settings};
use crate::harness::managed::hooks::is_ours;
use crate::harness::string;
use crate::project::{Project, files, user_home};

const LARGEST_SCRIPT: u64 = 1 << 20;

pub fn rewrite_shell_output(envelope: &Envelope, project: &Project) -> bool {
    let (home, user_dir) = (user_home(), super::folders::config_dir(envelope.var("CLAUDE_CONFIG_DIR")));
    let sources = [user_dir.join("settings.json"), project.root.join(SHARED), project.root.join(LOCAL)];
    sources.iter().filter_map(|path| read_settings(path).ok()?).any(|settings| {
        let groups = settings["hooks"]["PostToolUse"].as_array().into_iter().flatten();
        let for_shell = groups.filter(|group| matches_shell(string(&group["matcher"])));
        for_shell
            .flat_map(|group| group["hooks"].as_array().into_iter().flatten())
            .any(|hook| rewrites(hook, &project.root, &home))
    })
}

fn matches_shell(matcher: &str) -> bool {
    matches!(matcher, "" | "*")
        || matcher.contains("Bash")
        || regex::Regex::new(matcher).is_ok_and(|pattern| pattern.is_match("Bash"))
}

/// Whether the hook is OpenWolf's governor, or it or a script that it names mentions the reply field.
fn rewrites(hook: &Value, root: &Path, home: &Path) -> bool {
    let arguments = hook["args"].as_array().into_iter().flatten().map(|argument| string(argument).to_owned());
    let mut words = shlex::split(string(&hook["command"])).unwrap_or_default().into_iter().chain(arguments);
    let mentions = |text: &str| text.contains("updatedToolOutput");
    !is_ours(hook)
        && words.any(|word| {
            let in_project =
                ["${CLAUDE_PROJECT_DIR}/", "$CLAUDE_PROJECT_DIR/"].iter().find_map(|prefix| word.strip_prefix(prefix));
            let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|prefix| word.strip_prefix(prefix));
            let script = in_home.map_or_else(|| root.join(in_project.unwrap_or(&word)), |rest| home.join(rest));
            let is_small = script.metadata().is_ok_and(|metadata| metadata.len() <= LARGEST_SCRIPT);
            mentions(&word)
                || word.replace('\\', "/").ends_with(".wolf/hooks/post-bash.js")
                || is_small && files::read(&script).is_ok_and(|text| text.is_some_and(|text| mentions(&text)))
        })
}
