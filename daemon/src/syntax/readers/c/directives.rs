//! Macros and includes. The grammar never sees them, so they are read from their tokens.

use super::reader::Reader;
use super::unwrapping::is_keyword;
use crate::syntax::collector::Definition;
use crate::syntax::readers::preprocessor::{Directive, use_words};
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Span;

impl Reader<'_, '_> {
    /// Called before each definition, so that the symbols stay in the order of the file.
    pub fn read_directives_before(&mut self, offset: usize) {
        while let Some((directive, later)) = self.directives.split_first()
            && directive.whole.start < offset
        {
            self.directives = later;
            match directive.name {
                "define" => self.macro_definition(directive),
                "include" | "include_next" | "import" => self.include(directive),
                "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "undef" => {
                    use_words(self.out, &directive.arguments, is_keyword);
                }
                _ => {}
            }
        }
    }

    fn include(&mut self, directive: &Directive) {
        let Some(first) = directive.arguments.first() else {
            return;
        };
        let closing = directive.arguments.iter().find(|token| token.text == ">");
        let written = &self.out.text()[first.start..closing.unwrap_or(first).end()];
        self.out.import(written.trim_matches('"'));
    }

    fn macro_definition(&mut self, directive: &Directive) {
        let Some((name, rest)) = directive.arguments.split_first().filter(|(name, _)| name.is_word()) else {
            return;
        };
        let has_parameters = rest
            .first()
            .is_some_and(|next| next.text == "(" && next.start == name.end());
        let closing = rest.iter().position(|token| has_parameters && token.text == ")");
        let (parameters, body) = rest.split_at(closing.map_or(0, |closing| closing + 1));
        let whole = directive.whole;
        let definition = Definition {
            kind: Kind::Macro,
            name: name.text,
            name_at: Span {
                bytes: name.start..name.end(),
                first_line: name.line,
                last_line: name.line,
            },
            whole: Span {
                bytes: whole.start..whole.end(),
                first_line: whole.line,
                last_line: whole.line + whole.text.matches('\n').count(),
            },
            body_start: parameters.last().map(|closing| closing.end()),
            owner: "",
        };
        let symbol = self.out.define_in(None, definition);
        for parameter in parameters.iter().filter(|token| token.is_word()) {
            self.out.list_parameter(symbol, parameter.text);
        }
        let is_a_parameter = |word: &str| parameters.iter().any(|parameter| parameter.text == word);
        use_words(self.out, body, |word| is_keyword(word) || is_a_parameter(word));
    }
}
