//! A shell command as a sequence of pipelines. Loops, conditionals and broken syntax have no such form.

use std::time::Duration;

use tree_sitter::{Node, Tree};

use super::limit::TimeLimit;
use super::parser;

const LONGEST_COMMAND: usize = 16 << 10;
const PARSE_LIMIT: Duration = Duration::from_millis(50);
const DEEPEST_NESTING: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    /// The program and its arguments, unquoted. Expansions stay as written.
    pub words: Vec<String>,
    /// Its standard output goes to a file.
    pub is_redirected: bool,
}

pub type Pipeline = Vec<Command>;

pub fn parse(source: &str) -> Option<Vec<Pipeline>> {
    if source.len() > LONGEST_COMMAND {
        return None;
    }
    let tree = tree_of(source)?;
    if tree.root_node().has_error() {
        return None;
    }
    let mut reader = Reader::new(source);
    reader.visit(tree.root_node(), 0)?;
    Some(reader.pipelines)
}

/// Every simple command at any depth, for a source that has no form as pipelines.
pub fn commands(source: &str) -> Vec<Command> {
    let source = &source[..source.floor_char_boundary(LONGEST_COMMAND)];
    let Some(tree) = tree_of(source) else {
        return Vec::new();
    };
    let mut reader = Reader::new(source);
    let mut unvisited = vec![tree.root_node()];
    while let Some(node) = unvisited.pop() {
        if node.kind() == "command" {
            // Where it gives up, the words up to there still name the program.
            reader.command(node);
        }
        unvisited.extend(node.named_children(&mut node.walk()));
    }
    reader.pipelines.into_iter().flatten().collect()
}

fn tree_of(source: &str) -> Option<Tree> {
    parser::parse(&tree_sitter_bash::LANGUAGE.into(), source, TimeLimit::of(PARSE_LIMIT))
}

/// Reads commands and operators in source order: the grammar's own grouping binds a trailing
/// redirection to a whole list, which the shell does not. Each step gives `None` at syntax that
/// has no form as pipelines.
struct Reader<'a> {
    source: &'a str,
    pipelines: Vec<Pipeline>,
    after_pipe: bool,
}

impl<'a> Reader<'a> {
    fn new(source: &'a str) -> Self {
        Self {
            source,
            pipelines: Vec::new(),
            after_pipe: false,
        }
    }

    fn visit(&mut self, node: Node, depth: usize) -> Option<()> {
        if depth > DEEPEST_NESTING {
            return None;
        }
        match node.kind() {
            "program" | "list" | "pipeline" | "redirected_statement" | "subshell" | "compound_statement" => {
                for child in node.children(&mut node.walk()) {
                    self.visit(child, depth + 1)?;
                }
            }
            "command" => self.command(node)?,
            "file_redirect" => self.redirect(node)?,
            "|" | "|&" => self.after_pipe = true,
            "&&" | "||" | ";" | "(" | ")" | "{" | "}" | "\n" | "comment" => {}
            "variable_assignment" | "variable_assignments" | "declaration_command" | "unset_command" => {}
            _ => return None,
        }
        Some(())
    }

    fn command(&mut self, node: Node) -> Option<()> {
        if !self.after_pipe {
            self.pipelines.push(Pipeline::new());
        }
        self.after_pipe = false;
        self.pipelines.last_mut()?.push(Command::default());
        for child in node.named_children(&mut node.walk()) {
            match child.kind() {
                "variable_assignment" => {}
                "file_redirect" => self.redirect(child)?,
                "herestring_redirect" | "subshell" => return None,
                _ => self.word(child)?,
            }
        }
        Some(())
    }

    fn redirect(&mut self, node: Node) -> Option<()> {
        let written = self.source.get(node.byte_range())?;
        let takes_stdout = ["1>", "&>", ">"].iter().any(|operator| written.starts_with(operator));
        self.current()?.is_redirected |= takes_stdout && !written.contains(">&2");
        // The grammar counts the words after the target as part of the redirection.
        for word in node.children_by_field_name("destination", &mut node.walk()).skip(1) {
            self.word(word)?;
        }
        Some(())
    }

    fn word(&mut self, node: Node) -> Option<()> {
        let written = self.source.get(node.byte_range())?;
        let unquoted = match shlex::split(written) {
            Some(mut words) if words.len() == 1 => words.remove(0),
            _ => written.to_owned(),
        };
        self.current()?.words.push(unquoted);
        Some(())
    }

    fn current(&mut self) -> Option<&mut Command> {
        self.pipelines.last_mut()?.last_mut()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pipeline with commas between its words, and `>` after a command that is redirected.
    fn read(source: &str) -> Vec<String> {
        let shown = |command: &Command| command.words.join(",") + if command.is_redirected { ">" } else { "" };
        let of_pipeline = |pipeline: &Pipeline| pipeline.iter().map(shown).collect::<Vec<_>>().join(" | ");
        parse(source).unwrap().iter().map(of_pipeline).collect()
    }

    #[test]
    fn words_are_unquoted_and_assignments_left_out() {
        assert_eq!(
            read(r#"A=1 grep 'a b' "$X" | head; (cd c\ d)"#),
            ["grep,a b,$X | head", "cd,c d"]
        );
    }

    #[test]
    fn a_redirection_belongs_to_the_last_command_and_counts_only_for_its_output() {
        assert_eq!(read("a && b > out"), ["a", "b>"]);
        assert_eq!(read("a 2>/dev/null x; b >&2"), ["a,x", "b"]);
    }

    #[test]
    fn a_loop_has_no_pipelines_but_still_has_commands() {
        let source = "for f in *; do cat $f; done";
        assert_eq!(parse(source), None);
        assert_eq!(commands(source)[0].words, ["cat", "$f"]);
        assert_eq!(parse("echo 'open"), None);
    }
}
