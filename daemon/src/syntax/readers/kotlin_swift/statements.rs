//! Splits a block into statements, which end with their line unless something continues them.

use super::token_cursor::Cursor;
use super::tokens::{Class, Dialect, Token};

#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "public", "private", "protected", "internal", "fileprivate", "open", "final", "abstract", "sealed", "override",
    "static", "const", "lateinit", "lazy", "weak", "unowned", "inline", "noinline", "crossinline", "vararg", "value",
    "data", "inner", "annotation", "companion", "suspend", "tailrec", "operator", "infix", "prefix", "postfix",
    "external", "expect", "actual", "mutating", "nonmutating", "convenience", "required", "optional", "dynamic",
    "indirect", "nonisolated", "isolated", "distributed", "consuming", "borrowing", "__consuming",
];
#[rustfmt::skip]
const CONTINUING: &[&str] = &[
    ".", "?", "?:", "??", "&&", "||", ":", ",", "=", "==", "!=", "->", "{", "else", "catch", "finally", "as", "where",
    "by", "throws", "rethrows",
];
/// Punctuation that may be the last of a statement.
const CLOSING: &[&str] = &["?", "!", ">", "*", "++", "--", "..."];
const CONDITIONS: &[&str] = &["if", "for", "while"];

pub struct Statement<'a> {
    /// With its annotations and modifiers.
    pub whole: &'a [Token<'a>],
    pub modifiers: &'a [Token<'a>],
    /// From its keyword on.
    pub rest: &'a [Token<'a>],
}

impl Statement<'_> {
    pub fn has_modifier(&self, wanted: &str) -> bool {
        self.modifiers.iter().any(|modifier| modifier.is(wanted))
    }
}

pub fn take_statement<'a>(cursor: &mut Cursor<'a>, dialect: Dialect) -> Option<Statement<'a>> {
    while cursor.take(";").is_some() {}
    cursor.peek()?;
    let start = *cursor;
    let modifiers = take_modifiers(cursor, dialect);
    let keyword = *cursor;
    cursor.advance();
    while let Some(next) = cursor.peek().filter(|next| !next.is(";")) {
        let taken = cursor.since(keyword);
        if next.starts_line && !continues(taken, next, dialect) {
            let mut ahead = *cursor;
            take_modifiers(&mut ahead, dialect);
            if dialect == Dialect::Swift || !belongs_to_declaration(taken, ahead.rest) {
                break;
            }
            *cursor = ahead;
        }
        cursor.advance();
    }
    Some(Statement {
        whole: cursor.since(start),
        modifiers,
        rest: cursor.since(keyword),
    })
}

fn continues(taken: &[Token], next: &Token, dialect: Dialect) -> bool {
    let is_swift = dialect == Dialect::Swift;
    let is_left_open = match taken {
        [.., keyword, condition] if !is_swift && keyword.is_any(CONDITIONS) && condition.is("(") => true,
        // The statements of a `case` stand for themselves.
        [first, .., last] if first.is_any(&["case", "default"]) && last.is(":") => return false,
        [first, ..] if first.is_any(&["import", "package", "operator"]) => return false,
        [.., last] if last.class == Class::Punctuation => !last.is_any(CLOSING),
        [.., last] => last.is_any(&["else", "by", "where", "guard", "if"]),
        [] => false,
    };
    is_left_open || next.is_any(CONTINUING) || (is_swift && next.is_any(&["+", "*", "/", "|", "&"]))
}

/// Kotlin's accessors and primary constructors may stand on lines of their own.
fn belongs_to_declaration(taken: &[Token], ahead: &[Token]) -> bool {
    let (Some(keyword), [word, following @ ..]) = (taken.first(), ahead) else {
        return false;
    };
    match keyword.text {
        "val" | "var" => {
            let is_accessor = match following {
                [parameters, body, ..] if parameters.is("(") => body.is_any(&["=", "{", ":"]),
                [next, ..] => next.starts_line,
                [] => true,
            };
            word.is_any(&["get", "set"]) && is_accessor
        }
        "class" => word.is_any(&["constructor", "("]) && taken.iter().all(|token| token.class != Class::Group),
        _ => false,
    }
}

/// Annotations too.
pub fn take_modifiers<'a>(cursor: &mut Cursor<'a>, dialect: Dialect) -> &'a [Token<'a>] {
    let start = *cursor;
    loop {
        if cursor.is_at("@") {
            take_annotation(cursor);
        } else if let Some(length) = modifier_length(cursor.rest, dialect) {
            cursor.rest = &cursor.rest[length..];
        } else {
            return cursor.since(start);
        }
    }
}

/// `@Name`, `@get:a.Name(…)` or `@Name<T>`.
pub fn take_annotation(cursor: &mut Cursor) {
    cursor.advance();
    cursor.take_name();
    while cursor
        .take_if(|next| next.is_attached && next.is_any(&[".", ":"]))
        .is_some()
    {
        cursor.take_name();
    }
    if cursor.peek().is_some_and(|next| next.is_attached) {
        cursor.take_generics();
    }
    cursor.take_if(|next| next.is_attached && next.is_any(&["(", "["]));
}

/// Most modifiers may be names too, but then no other word follows them.
fn modifier_length(tokens: &[Token], dialect: Dialect) -> Option<usize> {
    let (word, length, next) = match tokens {
        // As in `private(set) var`.
        [word, detail, next, ..] if detail.is("(") && !next.starts_line => (word, 2, next),
        [word, next, ..] => (word, 1, next),
        _ => return None,
    };
    if word.class != Class::Word || !(next.is_name() || next.is("@")) || next.is_any(&["in", "is", "as", "by", "else"])
    {
        return None;
    }
    let is_modifier = match (dialect, word.text) {
        (Dialect::Kotlin, "enum") => true,
        (Dialect::Kotlin, "fun") => next.is("interface"),
        (Dialect::Kotlin, "context") => length == 2,
        (Dialect::Swift, "package") => !next.starts_line,
        (Dialect::Swift, "async") => next.is("let"),
        (Dialect::Swift, "class") => next.is_any(&["func", "var", "let", "subscript"]) || next.is_any(MODIFIERS),
        (_, "value" | "data" | "prefix" | "optional" | "operator") => !next.starts_line,
        (_, word) => MODIFIERS.contains(&word),
    };
    is_modifier.then_some(length)
}
