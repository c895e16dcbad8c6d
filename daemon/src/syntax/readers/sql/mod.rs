//! SQL. No grammar knows every dialect, so it is read as tokens, one statement at a time.

mod definitions;
mod reader;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;
mod uses;

use super::lines::Lines;
use crate::syntax::collector::Collector;
use crate::syntax::facts::TermId;
use crate::syntax::languages::Language;
use reader::Reader;

pub fn read_file(out: &mut Collector, _: &Language) {
    let script = tokens::split(out.text(), out.deadline());
    let lines = Lines::of(out.text());
    out.add_comments(script.comments.into_iter().map(|comment| lines.span(comment)));
    let mut reader = Reader { out, lines };
    let mut rest = &script.tokens[..];
    while !rest.is_empty() && reader.out.deadline().check().is_continue() {
        let plain = statements::plain_length(rest);
        let length = match &rest[..plain] {
            [verb, ..] if verb.is("create") => reader.create(rest),
            [verb, object, altered @ ..] if verb.is("alter") && object.is("table") => {
                reader.alter_table(altered);
                plain
            }
            statement => {
                reader.read_uses(statement, TermId::UNKNOWN);
                plain
            }
        };
        rest = &rest[length..];
    }
}
