//! Gathers a file's symbols, imports and facts while a reader walks its tree.

mod definitions;
mod imports;
mod terms;
mod variables;

use foldhash::HashMap;

use super::facts::{Facts, NameId, SymbolId, Term, TermId};
use super::heading;
use super::limit::TimeLimit;
use super::locals::{Locals, Mark};
use super::symbol::{Kind, Symbol};
use super::tree::{Grammar, Node, Span, Tree};

const DEEPEST_REPARSE: usize = 5;

#[derive(Debug, Default)]
pub struct Outline {
    /// In order of position, each before those that it holds.
    pub symbols: Vec<Symbol>,
    /// As they are written. The files that they lead to make the graph behind `map`.
    pub imports: Vec<String>,
    pub facts: Facts,
}

/// A definition, as a reader found it.
pub struct Definition<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub name_at: Span,
    pub whole: Span,
    /// The signature ends here.
    pub body_start: Option<usize>,
    /// The type that it belongs to, where that is named apart and not written around it.
    pub owner: &'a str,
}

impl<'a> Definition<'a> {
    pub fn new(kind: Kind, name: Node<'a>, whole: Node) -> Self {
        Self {
            kind,
            name: name.text(),
            name_at: name.span().clone(),
            whole: whole.span().clone(),
            body_start: whole.field("body").map(|body| body.span().bytes.start),
            owner: "",
        }
    }
}

#[must_use = "a scope has to be left"]
pub struct Scope {
    outer_holder: Option<SymbolId>,
    mark: Mark,
}

pub struct Collector<'t> {
    text: &'t str,
    deadline: TimeLimit,
    has_timed_out: bool,
    open_parses: usize,
    outline: Outline,
    preambles: Vec<Span>,
    name_ids: HashMap<Box<str>, NameId>,
    term_ids: HashMap<Term, TermId>,
    locals: Locals,
    /// The innermost symbol around the walk.
    holder: Option<SymbolId>,
}

impl<'t> Collector<'t> {
    pub fn new(text: &'t str, deadline: TimeLimit) -> Self {
        let mut outline = Outline::default();
        outline.facts.terms = vec![Term::Unknown, Term::BuiltIn, Term::Nothing];
        Self {
            text,
            deadline,
            has_timed_out: false,
            open_parses: 0,
            outline,
            preambles: Vec::new(),
            name_ids: HashMap::default(),
            term_ids: HashMap::default(),
            locals: Locals::default(),
            holder: None,
        }
    }

    pub fn text(&self) -> &'t str {
        self.text
    }

    /// Parses a part of the file, and has `read` walk it. A reader may do so again for a part of that part.
    pub fn parse(&mut self, grammar: &Grammar, part: &Span, read: impl FnOnce(&mut Self, Node)) {
        self.parse_as(self.text, grammar, part, read);
    }

    /// As [`Self::parse`], of a copy of the file in which a reader has blanked out what the grammar would trip over.
    pub fn parse_as(&mut self, copy: &str, grammar: &Grammar, part: &Span, read: impl FnOnce(&mut Self, Node)) {
        if self.has_timed_out || self.open_parses == DEEPEST_REPARSE || part.bytes.is_empty() {
            return;
        }
        let Some(mut tree) = Tree::parse(grammar, copy, part, self.deadline) else {
            self.has_timed_out = true;
            return;
        };
        self.preambles.append(&mut tree.preambles);
        self.open_parses += 1;
        read(self, tree.root());
        self.open_parses -= 1;
    }

    /// For an attribute that was blanked out, and that still belongs to the definition below it.
    pub fn note_attribute(&mut self, span: Span) {
        self.preambles.push(span);
    }

    /// For a reader without a grammar, whose comments no tree has shown.
    pub fn add_comments(&mut self, comments: impl IntoIterator<Item = Span>) {
        self.preambles.extend(comments);
    }

    /// A reader without a grammar checks it as it goes, and stops when it has passed.
    pub fn deadline(&self) -> TimeLimit {
        self.deadline
    }

    /// `None` if the work was not done by the deadline.
    pub fn finish(mut self) -> Option<Outline> {
        if self.has_timed_out || self.deadline.check().is_break() {
            return None;
        }
        heading::find_lead_lines(&mut self.outline.symbols, self.text, self.preambles);
        self.outline.facts.links.sort_by_key(|link| link.symbol);
        Some(self.outline)
    }
}
