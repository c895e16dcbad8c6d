//! A place in a run of tokens.

use super::tokens::{Class, Token};

/// A `<` that is not closed within this many tokens is a comparison.
const LONGEST_GENERICS: usize = 200;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a [Token<'a>],
    /// After Swift's `if`, a brace opens the body, and is no closure.
    pub is_in_condition: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(rest: &'a [Token<'a>]) -> Self {
        Self {
            rest,
            is_in_condition: false,
        }
    }

    pub fn peek(&self) -> Option<&'a Token<'a>> {
        self.rest.first()
    }

    pub fn is_at(&self, wanted: &str) -> bool {
        self.peek().is_some_and(|next| next.is(wanted))
    }

    pub fn is_at_any(&self, wanted: &[&str]) -> bool {
        self.peek().is_some_and(|next| next.is_any(wanted))
    }

    pub fn advance(&mut self) -> Option<&'a Token<'a>> {
        self.rest.split_off_first()
    }

    pub fn take_if(&mut self, test: impl FnOnce(&Token) -> bool) -> Option<&'a Token<'a>> {
        self.peek().filter(|next| test(next))?;
        self.advance()
    }

    pub fn take(&mut self, wanted: &str) -> Option<&'a Token<'a>> {
        self.take_if(|next| next.is(wanted))
    }

    pub fn take_name(&mut self) -> Option<&'a Token<'a>> {
        self.take_if(|next| next.is_name())
    }

    /// The name in `.name`.
    pub fn take_member(&mut self) -> Option<&'a Token<'a>> {
        let [dot, name, rest @ ..] = self.rest else {
            return None;
        };
        if !dot.is_any(&[".", "::"]) || !name.is_name() {
            return None;
        }
        self.rest = rest;
        Some(name)
    }

    /// What stands between `<` and `>`, if it can be a list of types.
    pub fn take_generics(&mut self) -> Option<&'a [Token<'a>]> {
        if !self.is_at("<") {
            return None;
        }
        let mut depth = 0;
        for (position, token) in self.rest.iter().enumerate().take(LONGEST_GENERICS) {
            depth += i32::from(token.is("<")) - i32::from(token.is(">"));
            if depth == 0 {
                let inner = &self.rest[1..position];
                self.rest = &self.rest[position + 1..];
                return Some(inner);
            }
            let is_in_a_type = token.is_any(&["<", ">", ",", ".", "?", "*", ":", "&", "@", "~", "->", "(", "["]);
            if !token.is_name() && !is_in_a_type {
                break;
            }
        }
        None
    }

    /// What has been taken since `earlier`.
    pub fn since(&self, earlier: Self) -> &'a [Token<'a>] {
        &earlier.rest[..earlier.rest.len() - self.rest.len()]
    }
}

/// The items of a list. A comma inside `Map<A, B>` parts none.
pub fn items<'a>(tokens: &'a [Token<'a>]) -> Vec<&'a [Token<'a>]> {
    let mut items = Vec::new();
    let mut cursor = Cursor::new(tokens);
    while cursor.peek().is_some() {
        let start = cursor;
        while cursor.peek().is_some() && !cursor.is_at(",") {
            let is_name = cursor.advance().is_some_and(|token| token.class == Class::Word);
            if is_name && cursor.peek().is_some_and(|next| next.is_attached) {
                cursor.take_generics();
            }
        }
        items.push(cursor.since(start));
        cursor.advance();
    }
    items.retain(|item| !item.is_empty());
    items
}
