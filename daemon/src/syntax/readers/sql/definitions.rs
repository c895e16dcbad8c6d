//! What `CREATE` and `ALTER TABLE … ADD` define.

use super::reader::Reader;
use super::statements::{last_part, list, package_length, parenthesized, plain_length, routine_length};
use super::tokens::{Class, Token};
use super::uses::is_plain_name;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::symbol::Kind;

/// Options such as `OR REPLACE` or a `DEFINER` stand between `CREATE` and the kind of object.
const MOST_OPTION_TOKENS: usize = 24;
#[rustfmt::skip]
const CONSTRAINTS: &[&str] = &[
    "constraint", "primary", "foreign", "unique", "check", "exclude", "like", "fulltext", "spatial", "partition",
];

/// `CREATE … kind name`.
struct Head {
    kind: Kind,
    /// The position of the name's last part.
    name: usize,
}

impl Reader<'_, '_> {
    /// Gives the number of tokens in the statement.
    pub fn create(&mut self, tokens: &[Token]) -> usize {
        let plain = plain_length(tokens);
        let Some(Head { kind, name }) = head(&tokens[..plain]) else {
            self.read_uses(&tokens[..plain], TermId::UNKNOWN);
            return plain;
        };
        let is_package = tokens[..name].iter().any(|token| token.is("package"));
        let length = match kind {
            Kind::Function | Kind::Trigger => routine_length(tokens),
            _ if is_package => package_length(tokens),
            _ => plain,
        };
        let whole = &tokens[..length.max(name + 1)];
        let symbol = self.define(kind, &whole[name], whole, "");
        let scope = self.out.enter(symbol);
        let rest = &whole[name + 1..];
        match kind {
            Kind::Table | Kind::Type => self.columns(rest, symbol),
            Kind::Function => self.routine(rest, symbol),
            _ if is_package => self.package(rest),
            _ => self.read_uses(rest, TermId::UNKNOWN),
        }
        self.out.leave(scope);
        whole.len()
    }

    fn define(&mut self, kind: Kind, name: &Token, whole: &[Token], owner: &str) -> Option<SymbolId> {
        let bytes = whole.first()?.bytes.start..whole.last()?.bytes.end;
        let symbol = self.out.define(Definition {
            kind,
            name: name.text,
            name_at: self.lines.span(name.bytes.clone()),
            whole: self.lines.span(bytes),
            body_start: None,
            owner,
        })?;
        let signature = &mut self.out.symbol_mut(symbol).signature;
        signature.truncate(signature.trim_end_matches([' ', '(', ',', ';']).len());
        Some(symbol)
    }

    /// Of a table, or of a type that is declared `AS (…)`.
    fn columns(&mut self, tokens: &[Token], table: Option<SymbolId>) {
        let table = self.out.term_of(table);
        let row = self.out.instance(table);
        let tokens = match tokens {
            [word, _, first, ..] if word.is("as") && is_plain_name(first) => &tokens[1..],
            _ => tokens,
        };
        let columns = parenthesized(tokens);
        for item in columns.items {
            self.table_item(item, "", row);
        }
        self.read_uses(&tokens[columns.length..], TermId::UNKNOWN);
    }

    /// A column, an index or a constraint. Gives what it defines.
    fn table_item(&mut self, item: &[Token], owner: &str, row: TermId) -> Option<SymbolId> {
        let (symbol, rest) = if let Some(name) = inline_index(item) {
            (self.define(Kind::Index, &item[name], item, owner), &item[name + 1..])
        } else if is_column(item) {
            let column = self.define(Kind::Field, &item[0], item, owner);
            let Some(written) = item.get(1).filter(|written| is_plain_name(written)) else {
                self.read_uses(&item[1..], row);
                return column;
            };
            let last = last_part(item, 1);
            let of_type = self.out.name(item[last].text);
            self.out.record(of_type, self.lines.at(written.bytes.start));
            (column, &item[last + 1..])
        } else {
            (None, item)
        };
        // What follows `REFERENCES` is the other table's.
        let foreign = rest.iter().position(|token| token.is("references"));
        let (own, foreign) = rest.split_at(foreign.unwrap_or(rest.len()));
        self.read_uses(own, row);
        self.read_uses(foreign, TermId::UNKNOWN);
        symbol
    }

    fn routine(&mut self, tokens: &[Token], routine: Option<SymbolId>) {
        for parameter in parenthesized(tokens).items {
            let mut words = parameter
                .iter()
                .skip_while(|word| word.is_any(&["in", "out", "inout", "variadic"]));
            // A parameter may be a bare type.
            let name = match (words.next(), words.next()) {
                (Some(name), Some(written)) if written.is_name() && !written.is("default") => name.text,
                _ => "",
            };
            self.out.list_parameter(routine, name);
            self.out.bind(&name.to_lowercase(), TermId::UNKNOWN);
        }
        self.read_uses(tokens, TermId::UNKNOWN);
    }

    fn package(&mut self, mut tokens: &[Token]) {
        let starts_a_routine = |pair: &[Token]| pair[0].is_any(&["function", "procedure"]) && pair[1].is_name();
        while let Some(start) = tokens.windows(2).position(starts_a_routine) {
            self.read_uses(&tokens[..start], TermId::UNKNOWN);
            let (routine, rest) = tokens[start..].split_at(routine_length(&tokens[start..]).max(2));
            let symbol = self.define(Kind::Function, &routine[1], routine, "");
            let scope = self.out.enter(symbol);
            self.routine(&routine[2..], symbol);
            self.out.leave(scope);
            tokens = rest;
        }
        self.read_uses(tokens, TermId::UNKNOWN);
    }

    /// `tokens` follow `ALTER TABLE`.
    pub fn alter_table(&mut self, tokens: &[Token]) {
        let tokens = without(tokens, &["if", "exists", "only"]);
        if !tokens.first().is_some_and(Token::is_name) {
            return;
        }
        let last = last_part(tokens, 0);
        let name = &tokens[last];
        let table = self.out.name(name.text);
        self.out.record(table, self.lines.at(name.bytes.start));
        let row = self.out.instance(table);
        for action in list(&tokens[last + 1..]).items {
            if !action[0].is("add") {
                self.read_uses(action, row);
                continue;
            }
            let added = without(action, &["add", "column", "if", "not", "exists"]);
            let mut items = parenthesized(added).items;
            if items.is_empty() {
                items.push(added);
            }
            for item in items {
                let symbol = self.table_item(item, name.text, row);
                self.out.link(symbol, Relation::Owner, table);
            }
        }
    }
}

fn head(tokens: &[Token]) -> Option<Head> {
    let mut options = tokens.iter().enumerate().take(MOST_OPTION_TOKENS);
    let (position, word) = options.find(|(_, token)| kind_named(token).is_some() || token.is_any(OTHER_OBJECTS))?;
    let named = without(
        &tokens[position + 1..],
        &["if", "not", "exists", "concurrently", "body"],
    );
    let mut start = tokens.len() - named.len();
    // An extension's script may leave its schema open, as in `@extschema@.name`.
    if let Some(dot) = named.iter().take(3).position(|token| token.is("."))
        && named[0].class == Class::Literal
    {
        start += dot + 1;
    }
    let first = tokens.get(start)?;
    // An index needs no name.
    if !first.is_name() || first.is("on") {
        return None;
    }
    Some(Head {
        kind: kind_named(word)?,
        name: last_part(tokens, start),
    })
}

/// They are no symbols, and their options may name other kinds of object.
#[rustfmt::skip]
const OTHER_OBJECTS: &[&str] = &[
    "operator", "cast", "extension", "publication", "language", "role", "user", "database", "transform", "method",
    "conversion", "search", "wrapper", "server", "statistics", "collation",
];

fn kind_named(word: &Token) -> Option<Kind> {
    if word.class != Class::Word {
        return None;
    }
    Some(match word.text.to_ascii_lowercase().as_str() {
        "table" => Kind::Table,
        "view" | "synonym" => Kind::View,
        "index" => Kind::Index,
        "sequence" => Kind::Sequence,
        "trigger" | "rule" => Kind::Trigger,
        "policy" => Kind::Policy,
        "function" | "procedure" | "proc" | "aggregate" | "macro" => Kind::Function,
        "type" | "domain" => Kind::Type,
        "schema" | "package" => Kind::Module,
        _ => return None,
    })
}

fn without<'a, 't>(tokens: &'a [Token<'t>], words: &[&str]) -> &'a [Token<'t>] {
    &tokens[tokens.iter().take_while(|token| token.is_any(words)).count()..]
}

/// The position of the name in MySQL's `UNIQUE KEY name (column)`. `key varchar(20)` is a column.
fn inline_index(item: &[Token]) -> Option<usize> {
    let keyed = without(item, &["unique", "fulltext", "spatial"]);
    let [word, name, opening, column, ..] = keyed else {
        return None;
    };
    let is_index = word.is_any(&["key", "index"]) && name.is_name() && opening.is("(") && column.is_name();
    is_index.then_some(item.len() - keyed.len() + 1)
}

fn is_column(item: &[Token]) -> bool {
    match item {
        [word, opening, ..] if word.is_any(&["key", "index"]) && opening.is("(") => false,
        [name, ..] => name.is_name() && !name.is_any(CONSTRAINTS),
        [] => false,
    }
}
