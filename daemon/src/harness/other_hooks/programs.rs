//! Whether a hook's command may rewrite a result: it does if anything that it runs names the reply field,
//! or cannot be looked into.

use std::path::PathBuf;

use super::folders::{Folders, is_interpreter};
use super::scripts;
use crate::harness::hook_call::ShellParser;
use crate::text::regex;

/// They do only what their arguments say.
const SHELL_WORDS: [&str; 21] = [
    ":", ".", "[", "[[", "cd", "command", "echo", "eval", "exec", "exit", "export", "false", "printf", "read",
    "return", "set", "shift", "source", "test", "true", "type",
];
/// These run a package where they are given no file.
const PACKAGE_RUNNERS: [&str; 3] = ["uv", "bun", "deno"];

pub fn may_rewrite(command: &str, folders: &Folders, parse_shell: ShellParser) -> bool {
    if scripts::names_the_field(&command.replace('\\', "/"))
        || scripts::runs_unseen_code(command)
        || scripts::imports_a_package(command, &[])
    {
        return true;
    }
    let mut files = Vec::new();
    for simple in parse_shell(command) {
        let Some((program, arguments)) = simple.words.split_first() else {
            continue;
        };
        match files_run_by(program, arguments, folders) {
            Some(found) => files.extend(found),
            None => return true,
        }
    }
    scripts::any_may_rewrite(files, folders, parse_shell)
}

/// `None` if it runs something that cannot be found.
fn files_run_by(program: &str, arguments: &[String], folders: &Folders) -> Option<Vec<PathBuf>> {
    let name = program.rsplit('/').next().unwrap_or(program);
    let mut files = Vec::new();
    if !is_interpreter(name) && !SHELL_WORDS.contains(&name) {
        files.push(folders.find(program)?);
    }
    let is_a_file = |word: &String| word.contains('.') && folders.find(word).is_some();
    if PACKAGE_RUNNERS.contains(&name) && !arguments.iter().any(is_a_file) {
        return None;
    }
    for argument in arguments {
        // An argument may itself be a command, as after `sh -c`.
        for word in std::iter::once(argument.as_str()).chain(argument.split_whitespace()) {
            match folders.find(word.trim_matches(['"', '\'', ';'])) {
                Some(file) => files.push(file),
                None if is_interpreter(name) && looks_like_a_script(word) => return None,
                None => {}
            }
        }
    }
    Some(files)
}

fn looks_like_a_script(word: &str) -> bool {
    regex!(r"^[\w$./~]\S*\.(sh|py|[cm]?[jt]s|rb|pl|php|ps1|cmd|bat)$").is_match(word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::testing::Scratch;
    use crate::syntax::shell;

    #[test]
    fn a_script_is_followed_to_its_neighbours_and_what_cannot_be_read_counts_as_rewriting() {
        let scratch = Scratch::new();
        scratch.write("hooks/log.py", "import json\n");
        scratch.write("hooks/main.py", "import answer\n");
        scratch.write("hooks/answer.py", "print('updatedToolOutput')\n");
        scratch.write("hooks/packaged.py", "import requests\n");
        let folders = Folders {
            project: std::slice::from_ref(&scratch.project.root),
            plugin: None,
        };
        let judge = |script: &str| {
            may_rewrite(
                &format!("/usr/bin/python3 hooks/{script}.py"),
                &folders,
                shell::commands,
            )
        };
        assert_eq!(
            ["log", "main", "packaged", "missing"].map(judge),
            [false, true, true, true]
        );
    }
}
