//! Code: chains of names, members and calls, and the keywords between them that bind a variable or name a type.

use super::reader::{Place, Reader};
use super::token_cursor::{Cursor, items};
use super::tokens::{Class, Dialect, Token};
use crate::syntax::facts::{Term, TermId};

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "if", "else", "for", "while", "do", "try", "catch", "throw", "return", "break", "continue", "in", "is", "as", "true",
    "false", "var", "_",
];
#[rustfmt::skip]
const KOTLIN_KEYWORDS: &[&str] = &["val", "when", "finally", "null", "object", "fun", "by", "class"];
#[rustfmt::skip]
const SWIFT_KEYWORDS: &[&str] = &[
    "let", "guard", "switch", "case", "default", "where", "repeat", "defer", "await", "nil", "fallthrough", "weak",
    "unowned", "willSet", "didSet",
];
/// Methods of a list that hand each element to a closure.
#[rustfmt::skip]
const VISITING_METHODS: &[&str] = &[
    "map", "flatMap", "compactMap", "mapNotNull", "forEach", "filter", "first", "firstOrNull", "find", "any", "all",
];
/// Kotlin's functions that hand their receiver to a closure.
const SCOPE_FUNCTIONS: &[&str] = &["let", "also", "takeIf", "use"];

impl Reader<'_, '_> {
    /// Gives the value, if the tokens are one expression whose value is evident.
    pub fn expressions(&mut self, tokens: &[Token]) -> TermId {
        let mut cursor = Cursor::new(tokens);
        let mut only = None;
        while let Some(first) = cursor.peek() {
            let start = cursor;
            let mut value = TermId::UNKNOWN;
            if self.is_accessor(cursor.rest) {
                self.accessor(&mut cursor);
            } else if self.is_keyword(first) && !first.is_any(&["try", "await", "object"]) {
                cursor.advance();
                self.after_keyword(first, &mut cursor);
            } else {
                value = self.value(&mut cursor);
            }
            if cursor.since(start).is_empty() {
                cursor.advance();
            }
            only = Some(if only.is_none() { value } else { TermId::UNKNOWN });
        }
        only.unwrap_or(TermId::UNKNOWN)
    }

    fn is_keyword(&self, token: &Token) -> bool {
        let own = if self.is_swift() {
            SWIFT_KEYWORDS
        } else {
            KOTLIN_KEYWORDS
        };
        token.class == Class::Word && (token.is_any(KEYWORDS) || token.is_any(own))
    }

    /// `get() = …`, `set(value) { … }` or `get { … }`, in a property.
    fn is_accessor(&self, tokens: &[Token]) -> bool {
        let is_in_a_property = self.out.holder().is_some_and(|id| self.out.symbol(id).kind.is_value());
        is_in_a_property && tokens[0].is_any(&["get", "set", "private", "internal", "protected"])
    }

    fn accessor(&mut self, cursor: &mut Cursor) {
        cursor.advance();
        if let Some(parameters) = cursor.take("(") {
            self.parameters(None, &parameters.inner);
        }
    }

    fn after_keyword(&mut self, keyword: &Token, cursor: &mut Cursor) {
        if self.is_swift() && keyword.is_any(&["if", "guard", "while", "for", "switch", "catch"]) {
            cursor.is_in_condition = true;
        }
        match (self.dialect, keyword.text) {
            (_, "val" | "var" | "let") => self.local_variable(cursor),
            (_, "is" | "as") => {
                cursor.take_if(|next| next.is_any(&["?", "!"]));
                self.read_type(cursor);
            }
            (Dialect::Swift, "for") => self.loop_variable(cursor),
            (Dialect::Swift, "catch") => self.out.bind("error", TermId::UNKNOWN),
            (Dialect::Swift, "willSet" | "didSet") => self.bind_names(cursor.take("(").map_or(&[], |name| &name.inner)),
            (Dialect::Kotlin, "return" | "break" | "continue") => skip_label(cursor),
            (Dialect::Kotlin, "if" | "while" | "when" | "for" | "catch" | "fun") => self.kotlin_header(keyword, cursor),
            _ => {}
        }
    }

    /// The parentheses after a keyword, which are no call.
    fn kotlin_header(&mut self, keyword: &Token, cursor: &mut Cursor) {
        let header = cursor.take("(").map_or(&[][..], |group| &group.inner);
        match keyword.text {
            "for" => {
                let mut header = Cursor::new(header);
                self.loop_variable(&mut header);
                self.expressions(header.rest);
            }
            "catch" | "fun" => self.parameters(None, header),
            _ => _ = self.expressions(header),
        }
        // The arrows in it follow conditions, and no closure's parameters.
        if keyword.is("when")
            && let Some(branches) = cursor.take("{")
        {
            self.statements(&branches.inner, Place::Code);
        }
    }

    /// An operand with its casts. Its value is evident unless an operator other than `?:` or `??` follows.
    pub fn value(&mut self, cursor: &mut Cursor) -> TermId {
        while let Some(prefix) = cursor.take_if(|next| next.is_any(&["try", "await"]) && self.is_keyword(next)) {
            cursor.take_if(|next| prefix.is("try") && next.is_attached && next.is_any(&["?", "!"]));
        }
        let mut value = self.operand(cursor);
        while cursor.take("as").is_some() {
            cursor.take_if(|next| next.is_any(&["?", "!"]));
            value = self.read_value_of_type(cursor);
        }
        let is_operated_on = |next: &Token| next.class == Class::Punctuation && !next.is_any(&["?:", "??", ",", ";"]);
        if cursor.peek().is_some_and(is_operated_on) {
            TermId::UNKNOWN
        } else {
            value
        }
    }

    /// A name, literal or bracket, with the members, calls and subscripts that follow it.
    pub fn operand(&mut self, cursor: &mut Cursor) -> TermId {
        self.nested(|reader| reader.chain(cursor))
    }

    fn chain(&mut self, cursor: &mut Cursor) -> TermId {
        let Some(mut term) = self.primary(cursor) else {
            return TermId::UNKNOWN;
        };
        // What a closure is handed, if the last member takes one.
        let mut element = TermId::UNKNOWN;
        while let Some(next) = cursor.peek() {
            if let Some(name) = cursor.take_member() {
                element = self.handed_to_closure(term, name);
                term = match name.text {
                    "self" if self.is_swift() => term,
                    "class" if !self.is_swift() => TermId::UNKNOWN,
                    _ => self.use_member(term, name),
                };
            } else if next.is_any(&["?", "!"]) && (next.is_attached || next.starts_line) {
                cursor.advance();
            } else if next.is("[") && !next.starts_line {
                cursor.advance();
                self.arguments(TermId::UNKNOWN, &next.inner);
                term = self.out.term(Term::Content(term));
            } else if let Some(result) = self.invocation(term, element, cursor) {
                term = result;
            } else {
                break;
            }
        }
        term
    }

    /// `None` where no operand starts.
    fn primary(&mut self, cursor: &mut Cursor) -> Option<TermId> {
        // Swift's `.member` and Kotlin's `::member` leave out what they are members of.
        let is_reference = cursor.is_at("::");
        if let Some(name) = cursor.take_member() {
            return Some(if is_reference {
                self.use_name(name)
            } else {
                self.use_member(TermId::UNKNOWN, name)
            });
        }
        if !self.is_swift() && cursor.take("object").is_some() {
            return Some(self.object_expression(cursor));
        }
        let first = cursor.take_if(|next| next.class != Class::Punctuation && !self.is_keyword(next))?;
        match first.class {
            Class::Group if first.is("{") => {
                cursor.is_in_condition = false;
                self.braces(first, TermId::UNKNOWN);
                return None;
            }
            Class::Group if first.is("(") => return Some(self.arguments(TermId::UNKNOWN, &first.inner)),
            Class::Group => _ = self.expressions(&first.inner),
            // Swift's `$text` is a binding to the property `text`.
            Class::Literal
                if let Some(wrapped) = first
                    .text
                    .strip_prefix('$')
                    .filter(|rest| rest.starts_with(char::is_alphabetic)) =>
            {
                return Some(self.out.use_word(wrapped, first.span.first_line));
            }
            // A literal is not called built in, because extensions give it members of the project's own.
            Class::Literal => {
                for interpolation in first.inner.chunks(1) {
                    self.expressions(interpolation);
                }
            }
            _ => {
                let term = self.use_name(first);
                if first.is_any(&["this", "super"]) {
                    skip_label(cursor);
                }
                return Some(term);
            }
        }
        Some(TermId::UNKNOWN)
    }

    pub fn use_name(&mut self, name: &Token) -> TermId {
        match (self.dialect, name.text) {
            (Dialect::Kotlin, "this") | (Dialect::Swift, "self") => self.this,
            (Dialect::Swift, "Self") => match self.out.look_at(self.this) {
                Term::Instance(of_type) => of_type,
                _ => TermId::UNKNOWN,
            },
            (_, "super") => self.out.term(Term::Super(self.this)),
            _ => self.out.use_word(name.text, name.span.first_line),
        }
    }

    fn handed_to_closure(&mut self, receiver: TermId, method: &Token) -> TermId {
        if method.is_any(VISITING_METHODS) {
            self.out.term(Term::Content(receiver))
        } else if method.is_any(SCOPE_FUNCTIONS) {
            receiver
        } else {
            TermId::UNKNOWN
        }
    }

    /// `<T>(arguments) { closure }`, or any of the three. `None` where none follows.
    fn invocation(&mut self, callee: TermId, element: TermId, cursor: &mut Cursor) -> Option<TermId> {
        let is_attached = cursor.peek()?.is_attached;
        let generics = if is_attached { cursor.take_generics() } else { None };
        let arguments = cursor.take_if(|next| next.is("(") && !next.starts_line);
        let takes_a_closure = !cursor.is_in_condition && !self.is_at_observers(cursor);
        let closure = cursor.take_if(|next| next.is("{") && takes_a_closure);
        let result = if arguments.is_some() || closure.is_some() {
            self.call(callee, arguments, usize::from(closure.is_some()))
        } else {
            generics.map(|_| callee)?
        };
        self.types(generics.unwrap_or_default());
        if let Some(closure) = closure {
            self.braces(closure, element);
            // Swift labels the closures after the first.
            while let [label, colon, further, rest @ ..] = cursor.rest
                && label.is_name()
                && colon.is(":")
                && further.is("{")
            {
                self.braces(further, TermId::UNKNOWN);
                cursor.rest = rest;
            }
        }
        Some(result)
    }

    /// In `var a = b { didSet { … } }`, the braces are the property's.
    fn is_at_observers(&self, cursor: &Cursor) -> bool {
        let first_inside = cursor.peek().and_then(|braces| braces.inner.first());
        self.is_swift() && first_inside.is_some_and(|first| first.is_any(&["willSet", "didSet"]))
    }

    pub fn call(&mut self, callee: TermId, arguments: Option<&Token>, closures: usize) -> TermId {
        let arguments = arguments.map_or(&[][..], |list| &list.inner);
        let result = self.out.call(callee, items(arguments).len() + closures);
        self.arguments(callee, arguments);
        result
    }

    /// Gives the value of the only one.
    fn arguments(&mut self, callee: TermId, tokens: &[Token]) -> TermId {
        let list = items(tokens);
        let mut value = TermId::UNKNOWN;
        for argument in &list {
            value = match argument {
                [label, mark, rest @ ..] if label.is_name() && mark.is(if self.is_swift() { ":" } else { "=" }) => {
                    self.use_label(callee, label);
                    self.expressions(rest)
                }
                _ => self.expressions(argument),
            };
        }
        if list.len() == 1 { value } else { TermId::UNKNOWN }
    }

    /// The label of a constructor's argument mostly names the property that it sets.
    fn use_label(&mut self, callee: TermId, label: &Token) {
        if let Term::Name(..) = self.out.look_at(callee)
            && !self.is_swift()
        {
            let made = self.out.instance(callee);
            self.use_member(made, label);
        }
    }
}

/// As in `return@outer`.
fn skip_label(cursor: &mut Cursor) {
    if cursor.take_if(|next| next.is("@") && next.is_attached).is_some() {
        cursor.take_name();
    }
}
