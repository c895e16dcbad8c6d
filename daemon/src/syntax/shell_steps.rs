//! Every simple command that a shell line would run, at any depth, with what it is fed and where its output goes.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::limit::TimeLimit;
use super::parser;
use super::powershell::{self, Restatement};

/// A here-document may hold a whole file.
const LONGEST_SCRIPT: usize = 256 << 10;
const PARSE_LIMIT: Duration = Duration::from_millis(40);
const DEEPEST_NESTING: usize = 400;
/// How many shells within shells are looked into.
const DEEPEST_SHELL: usize = 3;
const SHELLS: [&str; 4] = ["sh", "bash", "zsh", "dash"];
/// These run the command that follows their own options.
#[rustfmt::skip]
const WRAPPERS: [&str; 15] = [
    "sudo", "doas", "env", "time", "timeout", "nice", "nohup", "stdbuf", "exec", "xargs", "npx", "bunx", "uvx", "rtk",
    "command",
];
/// Options of those wrappers whose value is a word of its own.
const WRAPPER_OPTIONS: [&str; 6] = ["-u", "-g", "-I", "-s", "--with", "--package"];

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Variables that are set for it, as `NAME=value`.
    pub settings: Vec<String>,
    /// The program and its arguments, unquoted. Expansions stay as written.
    pub words: Vec<String>,
    /// A here-document or here-string.
    pub input: Option<String>,
    /// It reads what the step before it prints.
    pub is_piped: bool,
    pub output: Option<Redirection>,
    /// A number for each subshell that it is in, the outermost first.
    pub subshells: Vec<usize>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Redirection {
    pub path: String,
    pub appends: bool,
}

impl Step {
    /// Its words, and then what is left of them behind each wrapper such as `sudo` or `uv run`.
    pub fn layers(&self) -> impl Iterator<Item = &[String]> {
        std::iter::successors(Some(&self.words[..]), |words| wrapped_by(words))
    }

    /// The words of the program that does the work.
    pub fn innermost(&self) -> &[String] {
        self.layers().last().unwrap_or_default()
    }
}

/// Without its folder. Empty if there are no words.
pub fn program_of(words: &[String]) -> &str {
    let path = words.first().map_or("", String::as_str);
    path.rsplit('/').next().unwrap_or(path)
}

/// One way to write what the common programs take in several. The program is without its folder.
pub fn in_usual_spelling(words: &[String]) -> Vec<String> {
    let mut usual: Vec<&str> = words.iter().map(String::as_str).collect();
    if let Some(first) = usual.first_mut() {
        *first = program_of(words);
    }
    match usual[..] {
        ["docker-compose", ..] => _ = usual.splice(..1, ["docker", "compose"]),
        ["npm" | "pnpm", "i", ..] => usual[1] = "install",
        ["npm" | "pnpm" | "yarn", "run", "test" | "start", ..] => _ = usual.remove(1),
        ["git", "add", "-A", ..] => usual[2] = "--all",
        _ => {}
    }
    usual.into_iter().map(str::to_owned).collect()
}

fn wrapped_by(words: &[String]) -> Option<&[String]> {
    let mut rest = match (program_of(words), words.get(1)?.as_str()) {
        ("command", "-v" | "-V") => return None,
        ("find", _) => &words[words.iter().position(|word| word == "-exec")? + 1..],
        ("uv" | "poetry" | "pipenv" | "hatch", "run") | ("bundle" | "pnpm" | "npm" | "mise", "exec") => &words[2..],
        (program, "-m") if program.starts_with("python") => &words[2..],
        (program, script) if SHELLS.contains(&program) && !script.starts_with('-') => return Some(&words[1..]),
        (program, _) if WRAPPERS.contains(&program) => &words[1..],
        _ => return None,
    };
    loop {
        let word = rest.first()?;
        if WRAPPER_OPTIONS.contains(&word.as_str()) {
            rest = rest.get(2..)?;
        } else if word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=') {
            rest = &rest[1..];
        } else {
            return Some(rest);
        }
    }
}

/// In the order in which they are written. Broken syntax gives the steps that can still be made out.
pub fn steps(source: &str) -> Vec<Step> {
    steps_within(source, 0)
}

/// A rule may name a cmdlet or its Unix counterpart, so both are among them.
pub(super) fn steps_of_restatement(restatement: &Restatement, shells: usize) -> Vec<Step> {
    let mut steps = steps_within(&restatement.in_bash, shells);
    for words in &restatement.cmdlets {
        steps.push(Step {
            words: words.clone(),
            ..Step::default()
        });
    }
    steps
}

fn steps_within(source: &str, shells: usize) -> Vec<Step> {
    let source = &source[..source.floor_char_boundary(LONGEST_SCRIPT)];
    let language = tree_sitter_bash::LANGUAGE.into();
    let Some(tree) = parser::parse(&language, source, TimeLimit::of(PARSE_LIMIT)) else {
        return Vec::new();
    };
    let mut reader = Reader {
        source,
        steps: Vec::new(),
        latest: None,
        subshells: Vec::new(),
        is_after_pipe: false,
    };
    reader.visit(tree.root_node(), 0);

    let mut steps = Vec::new();
    for step in reader.steps {
        let inner = (shells < DEEPEST_SHELL)
            .then(|| steps_in_shell_of(&step, shells + 1))
            .flatten();
        // No byte has this number.
        let own_shell = [&step.subshells[..], &[LONGEST_SCRIPT + steps.len()]].concat();
        steps.push(step);
        for mut inner_step in inner.unwrap_or_default() {
            inner_step.subshells.splice(..0, own_shell.clone());
            steps.push(inner_step);
        }
    }
    steps
}

fn steps_in_shell_of(step: &Step, shells: usize) -> Option<Vec<Step>> {
    match script_given_to(step) {
        Some(script) => Some(steps_within(script, shells)),
        None => Some(steps_of_restatement(
            &powershell::restate_script_in(step.innermost())?,
            shells,
        )),
    }
}

/// As in `bash -lc 'make'`.
fn script_given_to(step: &Step) -> Option<&str> {
    let words = step.innermost();
    if !SHELLS.contains(&program_of(words)) {
        return None;
    }
    let is_script_option = |word: &String| word.starts_with('-') && !word.starts_with("--") && word.ends_with('c');
    match words.iter().position(is_script_option) {
        Some(option) => words.get(option + 1).map(String::as_str),
        None => step.input.as_deref(),
    }
}

/// Reads in source order: the grammar binds a trailing redirection to a whole list, which the shell does not.
struct Reader<'a> {
    source: &'a str,
    steps: Vec<Step>,
    /// The step that a redirection belongs to. Those in its arguments come after it in `steps`.
    latest: Option<usize>,
    /// The bytes at which the open ones start.
    subshells: Vec<usize>,
    is_after_pipe: bool,
}

impl Reader<'_> {
    fn visit(&mut self, node: Node, depth: usize) {
        if depth > DEEPEST_NESTING {
            return;
        }
        match node.kind() {
            "command" | "declaration_command" | "unset_command" => self.command(node, depth),
            "subshell" | "command_substitution" | "process_substitution" => {
                self.subshells.push(node.start_byte());
                self.visit_children(node, depth);
                self.subshells.pop();
            }
            "file_redirect" => self.redirection(node),
            "heredoc_redirect" => self.here_document(node, depth),
            "herestring_redirect" => self.feed(node.named_child(0).map(|word| self.unquoted(word))),
            "|" | "|&" => self.is_after_pipe = true,
            _ => self.visit_children(node, depth),
        }
    }

    fn visit_children(&mut self, node: Node, depth: usize) {
        for child in node.children(&mut node.walk()) {
            self.visit(child, depth + 1);
        }
    }

    fn command(&mut self, node: Node, depth: usize) {
        let own = self.steps.len();
        self.steps.push(Step {
            is_piped: std::mem::take(&mut self.is_after_pipe),
            subshells: self.subshells.clone(),
            ..Step::default()
        });
        for child in node.children(&mut node.walk()) {
            self.latest = Some(own);
            if child.kind().ends_with("_redirect") {
                self.visit(child, depth + 1);
                continue;
            }
            let word = self.unquoted(child);
            if child.kind() == "variable_assignment" && self.steps[own].words.is_empty() {
                self.steps[own].settings.push(word);
            } else {
                self.steps[own].words.push(word);
            }
            // It may hold a `$(command)`.
            self.visit(child, depth + 1);
        }
        self.latest = Some(own);
    }

    fn redirection(&mut self, node: Node) {
        let written = self.text(node).trim_start_matches(['1', '&']);
        let takes_output = written.starts_with('>') && !written.starts_with(">&");
        let appends = written.starts_with(">>");
        let mut cursor = node.walk();
        let destinations = node.children_by_field_name("destination", &mut cursor);
        let mut words: Vec<String> = destinations.map(|word| self.unquoted(word)).collect();
        let Some(latest) = self.latest.filter(|_| !words.is_empty()) else {
            return;
        };
        let path = words.remove(0);
        // The grammar counts the words after the target as part of the redirection.
        self.steps[latest].words.extend(words);
        if takes_output {
            self.steps[latest].output = Some(Redirection { path, appends });
        }
    }

    /// The rest of the line, with any further commands, stands between the operator and the body.
    fn here_document(&mut self, node: Node, depth: usize) {
        let children: Vec<Node> = node.children(&mut node.walk()).collect();
        let body = children.iter().find(|child| child.kind() == "heredoc_body");
        self.feed(body.map(|body| self.text(*body).to_owned()));
        for child in children {
            self.visit(child, depth + 1);
        }
    }

    fn feed(&mut self, input: Option<String>) {
        if let Some(latest) = self.latest {
            self.steps[latest].input = input;
        }
    }

    fn text(&self, node: Node) -> &str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn unquoted(&self, node: Node) -> String {
        let written = self.text(node);
        match shlex::split(written) {
            Some(mut words) if words.len() == 1 => words.remove(0),
            _ => written.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn programs(source: &str) -> Vec<String> {
        let steps = steps(source);
        Vec::from_iter(steps.iter().map(|step| program_of(step.innermost()).to_owned()))
    }

    #[test]
    fn commands_are_found_in_loops_substitutions_wrappers_and_inner_shells() {
        assert_eq!(programs("for f in $(ls); do sudo -u me /bin/rm $f; done"), ["ls", "rm"]);
        assert_eq!(programs("bash -lc 'cd a && uv run pytest'"), ["bash", "cd", "pytest"]);
        assert_eq!(programs("find . -exec sed -i x {} +"), ["sed"]);
    }

    #[test]
    fn quoted_text_a_comment_and_a_here_document_are_no_commands() {
        assert_eq!(programs("echo 'rm a' # rm b\ncat <<'END'\nrm c\nEND"), ["echo", "cat"]);
    }

    #[test]
    fn a_here_document_and_a_redirection_belong_to_the_command_before_them() {
        for source in [
            "cd a && cat >> b <<END && ls\nx\nEND",
            "cd a; cat <<END >>b\nx\nEND\nls",
        ] {
            let steps = steps(source);
            let output = steps[1].output.as_ref().unwrap();
            assert_eq!((output.path.as_str(), output.appends), ("b", true), "{source}");
            assert_eq!(steps[1].input.as_deref(), Some("x\n"), "{source}");
            assert_eq!(steps[2].words, ["ls"], "{source}");
        }
    }
}
