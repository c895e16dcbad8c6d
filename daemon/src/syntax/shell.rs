//! A shell command as a sequence of pipelines. Loops, conditionals and broken syntax have no such form.

use std::time::Duration;

use tree_sitter::Node;

use super::TimeLimit;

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
    let tree = super::parse(&tree_sitter_bash::LANGUAGE.into(), source, TimeLimit::of(PARSE_LIMIT))?;
    let mut reader = Reader {
        source,
        pipelines: Vec::new(),
        after_pipe: false,
    };
    (!tree.root_node().has_error() && reader.visit(tree.root_node(), 0).is_some()).then_some(reader.pipelines)
}

/// Every simple command at any depth, for a source that has no form as pipelines.
pub fn commands(source: &str) -> Vec<Command> {
    let source = &source[..source.floor_char_boundary(LONGEST_COMMAND)];
    let Some(tree) = super::parse(&tree_sitter_bash::LANGUAGE.into(), source, TimeLimit::of(PARSE_LIMIT)) else {
        return Vec::new();
    };
    let mut reader = Reader {
        source,
        pipelines: Vec::new(),
        after_pipe: false,
    };
    let mut unvisited = vec![tree.root_node()];
    while let Some(node) = unvisited.pop() {
        if node.kind() == "command" {
            // The words up to a part that has no form still name the program.
            let _ = reader.command(node);
        }
        unvisited.extend(node.named_children(&mut node.walk()));
    }
    reader.pipelines.into_iter().flatten().collect()
}

/// Reads commands and operators in source order: the grammar's own grouping binds a trailing
/// redirection to a whole list, which the shell does not.
struct Reader<'a> {
    source: &'a str,
    pipelines: Vec<Pipeline>,
    after_pipe: bool,
}

impl Reader<'_> {
    fn visit(&mut self, node: Node, depth: usize) -> Option<()> {
        match node.kind() {
            _ if depth > DEEPEST_NESTING => return None,
            "program" | "list" | "pipeline" | "redirected_statement" | "subshell" | "compound_statement" => {
                node.children(&mut node.walk())
                    .try_for_each(|child| self.visit(child, depth + 1))?;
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
        if !std::mem::take(&mut self.after_pipe) {
            self.pipelines.push(Vec::new());
        }
        self.pipelines.last_mut()?.push(Command::default());
        node.named_children(&mut node.walk())
            .try_for_each(|child| match child.kind() {
                "variable_assignment" => Some(()),
                "file_redirect" => self.redirect(child),
                "herestring_redirect" | "subshell" => None,
                _ => self.word(child),
            })
    }

    fn redirect(&mut self, node: Node) -> Option<()> {
        let written = self.source.get(node.byte_range())?;
        let takes_stdout = ["1>", "&>", ">"].iter().any(|operator| written.starts_with(operator));
        self.current()?.is_redirected |= takes_stdout && !written.contains(">&2");
        // The grammar counts the words after the target as part of the redirection.
        node.children_by_field_name("destination", &mut node.walk())
            .skip(1)
            .try_for_each(|word| self.word(word))
    }

    fn word(&mut self, node: Node) -> Option<()> {
        let written = self.source.get(node.byte_range())?;
        let unquoted = shlex::split(written).and_then(|words| <[String; 1]>::try_from(words).ok());
        self.current()?
            .words
            .push(unquoted.map_or_else(|| written.to_owned(), |[word]| word));
        Some(())
    }

    fn current(&mut self) -> Option<&mut Command> {
        self.pipelines.last_mut()?.last_mut()
    }
}
