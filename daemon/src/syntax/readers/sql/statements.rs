//! Where a statement ends, and the lists and names inside one.

use super::tokens::{Class, Token};

/// How many tokens the first statement has, with its semicolon.
pub fn plain_length(tokens: &[Token]) -> usize {
    let mut is_in_body = false;
    for (position, token) in tokens.iter().enumerate() {
        match token.class {
            Class::BodyStart => is_in_body = true,
            Class::BodyEnd => is_in_body = false,
            _ if is_in_body => {}
            _ if token.is(";") => return position + 1,
            _ if position > 0 && starts_another(tokens, position) => return position,
            _ => {}
        }
    }
    tokens.len()
}

/// Semicolons are optional in T-SQL.
fn starts_another(tokens: &[Token], position: usize) -> bool {
    let token = &tokens[position];
    let follows = |words: &[&str]| tokens[position - 1].is_any(words);
    let next_is = |word| tokens.get(position + 1).is_some_and(|next| next.is(word));
    token.class == Class::BatchEnd
        || (token.is("create") && !follows(&["grant", "revoke", "show", ",", "(", "."]))
        || (token.is("alter") && next_is("table"))
}

/// As [`plain_length`], of a routine or trigger, whose `BEGIN … END` has semicolons of its own.
pub fn routine_length(tokens: &[Token]) -> usize {
    let plain = plain_length(tokens);
    let head = &tokens[..plain];
    if head.iter().any(|token| token.class == Class::BodyStart) {
        return plain;
    }
    // In PL/SQL and T-SQL, declarations may stand between `AS` and `BEGIN`.
    let opens_code = |pair: &[Token]| {
        pair[0].is_any(&["as", "is"]) && pair[1].is_name() && !pair[1].is_any(&["not", "null", "distinct"])
    };
    if !head.iter().any(|token| token.is_any(&["begin", "declare"])) && !head.windows(2).any(opens_code) {
        return plain;
    }
    let mut depth = 0_usize;
    let mut has_begun = false;
    for (position, token) in tokens.iter().enumerate().skip(1) {
        let next_is = |words: &[&str]| tokens.get(position + 1).is_some_and(|next| next.is_any(words));
        let starts_a_routine = token.is("create") && next_is(&["or", "function", "procedure", "trigger"]);
        if token.class == Class::BatchEnd || starts_a_routine || (depth == 0 && token.is("create")) {
            return position;
        }
        if token.is("begin") && !next_is(&[";", "tran", "transaction"]) {
            depth += 1;
            has_begun = true;
        } else if token.is("case") && !tokens[position - 1].is("end") {
            depth += 1;
        } else if token.is("end") && !next_is(&["if", "loop", "while", "repeat"]) {
            depth = depth.saturating_sub(1);
        } else if token.is(";") && depth == 0 && has_begun {
            return position + 1;
        }
    }
    tokens.len()
}

/// A PL/SQL package runs to the end of its batch.
pub fn package_length(tokens: &[Token]) -> usize {
    let end = (1..tokens.len()).find(|&position| starts_another(tokens, position));
    end.unwrap_or(tokens.len())
}

/// The position of the last part of the name at `start`, as in `shop.orders`.
pub fn last_part(tokens: &[Token], start: usize) -> usize {
    let mut last = start;
    while let Some([dot, part]) = tokens.get(last + 1..last + 3)
        && dot.is(".")
        && part.is_name()
    {
        last += 2;
    }
    last
}

pub struct List<'a, 't> {
    pub items: Vec<&'a [Token<'t>]>,
    /// In tokens, with its parentheses.
    pub length: usize,
}

/// The list in parentheses that `tokens` start with. Empty if they start with none.
pub fn parenthesized<'a, 't>(tokens: &'a [Token<'t>]) -> List<'a, 't> {
    if !tokens.first().is_some_and(|first| first.is("(")) {
        return list(&[]);
    }
    let inner = list(&tokens[1..]);
    List {
        length: tokens.len().min(inner.length + 2),
        ..inner
    }
}

/// Split at its commas, up to a semicolon or a parenthesis that it did not open.
pub fn list<'a, 't>(tokens: &'a [Token<'t>]) -> List<'a, 't> {
    let mut items = Vec::new();
    let (mut start, mut length, mut depth) = (0, 0, 0);
    for token in tokens {
        if depth == 0 && token.is_any(&[")", ";"]) {
            break;
        }
        if depth == 0 && token.is(",") {
            items.push(&tokens[start..length]);
            start = length + 1;
        }
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        length += 1;
    }
    items.push(&tokens[start..length]);
    items.retain(|item| !item.is_empty());
    List { items, length }
}
