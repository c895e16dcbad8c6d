//! The tables, columns, routines and types that a statement names.

use super::reader::Reader;
use super::statements::last_part;
use super::tokens::{Class, Token};
use crate::syntax::facts::TermId;

const BEFORE_A_TABLE: &[&str] = &["from", "join", "into", "update", "table", "references", "truncate"];
/// What follows these is some object of the schema, and no column.
#[rustfmt::skip]
const BEFORE_AN_OBJECT: &[&str] = &[
    "view", "index", "sequence", "trigger", "type", "domain", "function", "procedure", "policy", "schema", "returns",
    "setof", "call", "exec", "execute", ":",
];
const FILLERS: &[&str] = &["if", "not", "exists", "only"];
/// The words that hardly ever name a table or a column. In alphabetical order.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "add", "after", "all", "alter", "and", "as", "asc", "before", "begin", "between", "by", "cascade", "case", "check",
    "column", "commit", "constraint", "create", "cross", "declare", "default", "delete", "desc", "distinct", "drop",
    "each", "else", "elsif", "end", "except", "execute", "exists", "false", "for", "foreign", "from", "full", "function",
    "grant", "group", "having", "if", "in", "inner", "insert", "intersect", "into", "is", "join", "lateral", "left",
    "like", "limit", "loop", "natural", "not", "null", "of", "offset", "on", "only", "or", "order", "outer", "primary",
    "procedure", "references", "return", "returning", "returns", "right", "select", "set", "table", "then", "to", "true",
    "union", "unique", "update", "using", "values", "when", "where", "with",
];

impl Reader<'_, '_> {
    /// `table` is a row of the table that these tokens are about, if they name none themselves.
    pub fn read_uses(&mut self, tokens: &[Token], table: TermId) {
        for statement in tokens.split(|token| token.is(";")) {
            let scope = self.out.enter(None);
            let mut tables = self.bind_tables(statement);
            tables.extend(Some(table).filter(|table| table.is_known()));
            tables.dedup();
            let only_table = match tables[..] {
                [only] => only,
                _ => TermId::UNKNOWN,
            };
            let mut position = 0;
            while position < statement.len() {
                position = 1 + self.read_name(statement, position, only_table);
            }
            self.out.leave(scope);
        }
    }

    /// Gives a row of each table that the statement names, and binds their aliases.
    fn bind_tables(&mut self, tokens: &[Token]) -> Vec<TermId> {
        let mut rows = Vec::new();
        for start in (0..tokens.len()).filter(|&start| names_a_table(tokens, start)) {
            let last = last_part(tokens, start);
            let table = self.out.name(tokens[last].text);
            let row = self.out.instance(table);
            rows.push(row);
            let mut following = tokens[last + 1..].iter().take(2).skip_while(|token| token.is("as"));
            if let Some(alias) = following.next().filter(|alias| is_plain_name(alias)) {
                self.out.bind(&alias.text.to_lowercase(), row);
            }
        }
        rows
    }

    /// Gives the position of its last part.
    fn read_name(&mut self, tokens: &[Token], start: usize, only_table: TermId) -> usize {
        if !is_plain_name(&tokens[start]) {
            return start;
        }
        let last = last_part(tokens, start);
        let name = &tokens[last];
        let is_called = tokens.get(last + 1).is_some_and(|next| next.is("("));
        let is_object = is_called || names_a_table(tokens, start) || follows(tokens, start, BEFORE_AN_OBJECT);
        let term = if is_object {
            self.out.name(name.text)
        } else if last > start {
            let row = self.row_named(&tokens[last - 2], only_table);
            self.out.member(row, name.text)
        } else if follows(tokens, start, &["as"]) || self.out.local(&name.text.to_lowercase()).is_some() {
            return last;
        } else if start > 0 && is_plain_name(&tokens[start - 1]) {
            // A type, after the name of a column or variable.
            self.out.name(name.text)
        } else {
            self.out.member(only_table, name.text)
        };
        self.out.record(term, self.lines.at(name.bytes.start));
        last
    }

    fn row_named(&mut self, qualifier: &Token, only_table: TermId) -> TermId {
        if let Some(row) = self.out.local(&qualifier.text.to_lowercase()) {
            return row;
        }
        match qualifier.text.to_lowercase().as_str() {
            "new" | "old" => TermId::UNKNOWN,
            "excluded" => only_table,
            _ => {
                let table = self.out.name(qualifier.text);
                self.out.record(table, self.lines.at(qualifier.bytes.start));
                self.out.instance(table)
            }
        }
    }
}

fn names_a_table(tokens: &[Token], start: usize) -> bool {
    if !is_plain_name(&tokens[start]) {
        return false;
    }
    // An index, trigger or policy is `ON` its table. After a join, `ON` starts a condition.
    let is_target = || {
        let mut earlier = tokens[..start].iter().rev().skip(1).take(32);
        follows(tokens, start, &["on"]) && !earlier.any(|token| token.is_any(&["join", "select", ")"]))
    };
    follows(tokens, start, BEFORE_A_TABLE) || is_target()
}

fn follows(tokens: &[Token], position: usize, words: &[&str]) -> bool {
    let before = tokens[..position].iter().rev().find(|token| !token.is_any(FILLERS));
    before.is_some_and(|before| before.is_any(words))
}

pub fn is_plain_name(token: &Token) -> bool {
    let lower_case = || token.text.bytes().map(|byte| byte.to_ascii_lowercase());
    let is_reserved = || RESERVED.binary_search_by(|word| word.bytes().cmp(lower_case())).is_ok();
    token.class == Class::Quoted || (token.class == Class::Word && !is_reserved())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reserved_words_can_be_searched() {
        assert!(super::RESERVED.is_sorted());
    }
}
