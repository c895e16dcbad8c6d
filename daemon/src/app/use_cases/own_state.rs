//! Telling a command that only deals with wolfd's own state from one that also does other work.

use crate::governor::Invocation;
use crate::memory::work::{Purpose, Step};
use crate::syntax::shell::{self, Command};

const FOLDER: &str = ".wolf/";
/// They neither read a file nor fail in a way that matters.
const GLUE: [&str; 5] = ["cd", "echo", "printf", "sleep", "true"];

pub fn is_named_in(command: &str) -> bool {
    command.contains("wolfctl") || command.contains(FOLDER)
}

/// Whether it consists of nothing but calls of `wolfctl`, and reads and writes of `.wolf/`.
pub fn is_all_of(command: &str) -> bool {
    let pipelines = shell::parse(command).unwrap_or_else(|| {
        let commands = shell::commands(command).into_iter();
        commands.map(|command| vec![command]).collect()
    });
    pipelines.iter().all(|pipeline| match pipeline.split_first() {
        Some((source, filters)) => stays_in_our_state(source) && filters.iter().all(only_handles_text),
        None => true,
    })
}

fn only_handles_text(command: &Command) -> bool {
    matches!(Step::of(command).purpose, Purpose::Look | Purpose::Change)
}

fn stays_in_our_state(command: &Command) -> bool {
    let Invocation { program, words } = Invocation::of(&command.words);
    let names_no_file = words.iter().all(|word| word.starts_with('-'));
    let names_our_folder = words.iter().any(|word| word.contains(FOLDER) || word == ".wolf");
    program == "wolfctl" || GLUE.contains(&program) || only_handles_text(command) && (names_no_file || names_our_folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn naming_wolfctl_or_its_folder_does_not_make_a_whole_command_ours() {
        for (command, is_ours) in [
            ("wolfctl bug search KeyError", true),
            ("cd app && ~/bin/wolfctl bug list --json | jq .bugs | head -5", true),
            ("grep KeyError .wolf/buglog.json; echo done", true),
            ("cat >> .wolf/cerebrum.md <<'E'\n- Run cargo test\nE", true),
            ("wolfctl find x && cargo test", false),
            ("cat .wolf/STATUS.md; make", false),
            ("cargo test -p wolfctl", false),
            ("pytest 2>&1 | tee .wolf/cache/out", false),
            ("wolfctl find x | python3 check.py", false),
            ("wolfctl map && cp a.txt b.txt", false),
            ("for n in 1 2; do wolfctl find $n; pytest; done", false),
        ] {
            assert_eq!(is_all_of(command), is_ours, "{command}");
        }
    }
}
