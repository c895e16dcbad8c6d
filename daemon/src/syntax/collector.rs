//! Gathers a file's symbols, imports and facts while a reader walks its tree.

use foldhash::HashMap;

use super::facts::{Alias, Facts, Link, NameId, Reach, Relation, SymbolId, Term, TermId, UNCOUNTED, Use};
use super::heading::{self, LONGEST_SIGNATURE};
use super::limit::TimeLimit;
use super::locals::{Local, Locals, Mark};
use super::symbol::{Kind, Symbol};
use super::tree::{Grammar, Node, Span, Tree};
use crate::text;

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

/// The walk as a whole.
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

/// Definitions and scopes.
impl Collector<'_> {
    /// `None` where broken code left a definition without a name.
    pub fn define(&mut self, definition: Definition) -> Option<SymbolId> {
        self.define_in(self.holder, definition)
    }

    /// For what belongs to another symbol than the one around it, as a field that a method assigns does.
    pub fn define_in(&mut self, parent: Option<SymbolId>, definition: Definition) -> Option<SymbolId> {
        let name = tidy(definition.name);
        if name.is_empty() {
            return None;
        }
        let holder = parent.map(|parent| self.symbol(parent));
        let belongs_to_a_type = !definition.owner.is_empty() || holder.is_some_and(|holder| holder.kind.has_methods());
        let kind = match definition.kind {
            Kind::Function if belongs_to_a_type => Kind::Method,
            kind => kind,
        };
        let owner = match holder {
            Some(holder) if definition.owner.is_empty() => holder.name.clone(),
            _ => tidy(definition.owner),
        };
        let symbol = Symbol {
            name,
            owner,
            kind,
            signature: heading::signature(self.text, &definition.name_at, definition.body_start),
            start: definition.whole.first_line,
            end: definition.whole.last_line,
            name_line: definition.name_at.first_line,
            lead_line: definition.whole.first_line,
            bytes: definition.whole.bytes,
            is_local: holder.is_some_and(|holder| holder.is_local || holder.kind.is_callable()),
            parent,
            parameters: Vec::new(),
        };
        if parent == self.holder && !matches!(kind, Kind::Method | Kind::Field | Kind::Impl) {
            self.locals.hide(definition.name);
        }
        self.outline.symbols.push(symbol);
        Some(SymbolId(self.outline.symbols.len() as u32 - 1))
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.outline.symbols[id.0 as usize]
    }

    pub fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.outline.symbols.len() as u32).map(SymbolId)
    }

    pub fn symbol_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.outline.symbols[id.0 as usize]
    }

    pub fn holder(&self) -> Option<SymbolId> {
        self.holder
    }

    /// The innermost symbol around the walk that passes the test.
    pub fn enclosing(&self, test: impl Fn(&Symbol) -> bool) -> Option<SymbolId> {
        let mut outwards = std::iter::successors(self.holder, |id| self.symbol(*id).parent);
        outwards.find(|id| test(self.symbol(*id)))
    }

    /// Opens a scope for local variables. With a symbol, that holds whatever is defined until the scope is left.
    pub fn enter(&mut self, symbol: Option<SymbolId>) -> Scope {
        let outer_holder = self.holder;
        self.holder = symbol.or(outer_holder);
        Scope {
            outer_holder,
            mark: self.locals.open_scope(),
        }
    }

    pub fn leave(&mut self, scope: Scope) {
        self.locals.close_scope(scope.mark);
        self.holder = scope.outer_holder;
    }

    /// For a definition in a block, which may have namesakes in the function's other blocks.
    pub fn bind_definition(&mut self, name: &str, symbol: Option<SymbolId>) {
        let term = self.term_of(symbol);
        self.locals.bind(name, Local::Definition(term));
    }

    /// A local name for `value`.
    pub fn bind(&mut self, name: &str, value: TermId) {
        self.locals.bind(name, Local::Bound(value));
    }

    /// A local variable whose type is written out. `value` is an instance of that type.
    pub fn declare(&mut self, name: &str, value: TermId) {
        self.locals.bind(name, Local::Declared(value));
    }

    /// A local variable that may be assigned again. As that may happen in a loop, a branch or a closure, every use sees
    /// all of its values: it gets a term of its own, which each assignment widens.
    pub fn variable(&mut self, name: &str, value: TermId) {
        if value == TermId::UNKNOWN {
            return self.bind(name, value);
        }
        let terms = &mut self.outline.facts.terms;
        terms.push(Term::Either(value, TermId::NOTHING));
        self.locals.bind(name, Local::Variable(TermId(terms.len() as u32 - 1)));
    }

    /// Whether there is such a local variable.
    pub fn assign(&mut self, name: &str, value: TermId) -> bool {
        match self.locals.get(name) {
            None => return false,
            Some(Local::Variable(own)) => {
                if let Term::Either(first, second) = self.look_at(own) {
                    let earlier = self.either(first, second);
                    self.outline.facts.terms[own.0 as usize] = Term::Either(earlier, value);
                }
            }
            Some(Local::Bound(earlier)) => {
                let held = self.either(earlier, value);
                self.locals.replace(name, Local::Bound(held));
            }
            Some(Local::Declared(_) | Local::Definition(_)) => {}
        }
        true
    }

    /// After a test of its type, a variable may be used as that type, whatever it was declared as.
    pub fn note_type_test(&mut self, name: &str, tested_type: TermId) {
        let tested = self.instance(tested_type);
        if let Some(Local::Declared(declared)) = self.locals.get(name) {
            let held = self.either(declared, tested);
            self.locals.replace(name, Local::Declared(held));
        }
    }

    pub fn local(&self, name: &str) -> Option<TermId> {
        self.locals.get(name).map(Local::term)
    }

    /// Lets `find` find a parameter of `function`. The reader binds it too.
    pub fn list_parameter(&mut self, function: Option<SymbolId>, name: &str) {
        if let Some(function) = function {
            self.symbol_mut(function).parameters.push(tidy(name).replace(' ', ""));
        }
    }

    pub fn link(&mut self, symbol: Option<SymbolId>, relation: Relation, target: TermId) {
        // That there is a base, or another value, is worth knowing even where that is unknown.
        let counts_if_unknown = matches!(relation, Relation::Base | Relation::Assigned) && target != TermId::NOTHING;
        if let Some(symbol) = symbol
            && (target.is_known() || counts_if_unknown)
        {
            self.outline.facts.links.push(Link {
                symbol,
                relation,
                target,
            });
        }
    }
}

/// Imports.
impl Collector<'_> {
    pub fn import(&mut self, written: &str) {
        self.outline.imports.push(text::one_line(written));
    }

    pub fn set_package(&mut self, dotted: &str) {
        dotted.clone_into(&mut self.outline.facts.package);
    }

    pub fn module(&mut self, written: &str) -> TermId {
        let name = self.name_id(written);
        self.term(Term::Module(name))
    }

    pub fn alias(&mut self, name: &str, target: TermId, reach: Reach) {
        if reach != Reach::Outside {
            self.locals.hide(name);
        }
        let name = Some(self.name_id(name));
        self.push_alias(name, target, reach);
    }

    pub fn alias_every_member(&mut self, target: TermId, reach: Reach) {
        self.push_alias(None, target, reach);
    }

    fn push_alias(&mut self, name: Option<NameId>, target: TermId, reach: Reach) {
        self.outline.facts.aliases.push(Alias {
            name,
            target,
            holder: self.holder.filter(|_| reach != Reach::Outside),
            reach,
        });
    }
}

/// Terms and uses.
impl Collector<'_> {
    /// A local variable's value, or else a use of the name.
    pub fn use_name(&mut self, name: Node) -> TermId {
        self.use_word(name.text(), name.line())
    }

    /// As [`Self::use_name`], where there is no tree.
    pub fn use_word(&mut self, name: &str, line: usize) -> TermId {
        let term = match self.locals.get(name) {
            Some(Local::Bound(value) | Local::Variable(value) | Local::Declared(value)) => return value,
            Some(Local::Definition(symbol)) => symbol,
            None => self.name(name),
        };
        self.record(term, line)
    }

    /// For a name that no variable can hide, such as a method's in Java.
    pub fn use_non_local(&mut self, name: Node) -> TermId {
        let term = self.name(name.text());
        self.record(term, name.line())
    }

    pub fn use_member(&mut self, of: TermId, name: Node) -> TermId {
        let term = self.member(of, name.text());
        self.record(term, name.line())
    }

    /// Records a use of a name, a member or a module, and gives the term back.
    pub fn record(&mut self, term: TermId, line: usize) -> TermId {
        self.outline.facts.uses.push(Use {
            term,
            line: line as u32,
            arguments: None,
        });
        term
    }

    /// Marks the use of `callee` as a call, so the arguments are read only afterwards. Gives what the call gives.
    pub fn call(&mut self, callee: TermId, arguments: usize) -> TermId {
        if let Some(latest) = self.outline.facts.uses.last_mut()
            && latest.term == callee
        {
            latest.arguments = Some(u8::try_from(arguments).unwrap_or(UNCOUNTED));
        }
        self.term(Term::Call(callee))
    }

    pub fn name(&mut self, name: &str) -> TermId {
        self.name_seen_from(self.holder, name)
    }

    /// For a name that the members of the types around it cannot hide, such as a function's in PHP.
    pub fn name_seen_from(&mut self, within: Option<SymbolId>, name: &str) -> TermId {
        let name = self.name_id(name);
        self.term(Term::Name(name, within))
    }

    pub fn member(&mut self, of: TermId, name: &str) -> TermId {
        let name = self.name_id(name);
        self.term(Term::Member(of, name))
    }

    pub fn instance(&mut self, of_type: TermId) -> TermId {
        self.term(Term::Instance(of_type))
    }

    pub fn either(&mut self, first: TermId, second: TermId) -> TermId {
        match (first, second) {
            (only, TermId::NOTHING) | (TermId::NOTHING, only) => only,
            (TermId::UNKNOWN, _) | (_, TermId::UNKNOWN) => TermId::UNKNOWN,
            _ if first == second => first,
            _ => self.term(Term::Either(first, second)),
        }
    }

    /// A built-in list or option of values of this type.
    pub fn holder_of(&mut self, content_type: TermId) -> TermId {
        let content = self.instance(content_type);
        self.term(Term::Holder(content))
    }

    pub fn term_of(&mut self, symbol: Option<SymbolId>) -> TermId {
        symbol.map_or(TermId::UNKNOWN, |symbol| self.term(Term::Symbol(symbol)))
    }

    pub fn look_at(&self, term: TermId) -> Term {
        self.outline.facts.term(term)
    }

    pub fn term(&mut self, term: Term) -> TermId {
        match term {
            Term::Unknown => return TermId::UNKNOWN,
            Term::BuiltIn => return TermId::BUILT_IN,
            Term::Nothing => return TermId::NOTHING,
            Term::Call(TermId::UNKNOWN) | Term::Content(TermId::UNKNOWN) | Term::Super(TermId::UNKNOWN) => {
                return TermId::UNKNOWN;
            }
            Term::Instance(plain @ (TermId::UNKNOWN | TermId::BUILT_IN)) => return plain,
            _ => {}
        }
        let terms = &mut self.outline.facts.terms;
        *self.term_ids.entry(term).or_insert_with(|| {
            terms.push(term);
            TermId(terms.len() as u32 - 1)
        })
    }

    fn name_id(&mut self, name: &str) -> NameId {
        if let Some(known) = self.name_ids.get(name) {
            return *known;
        }
        let id = self.outline.facts.names.push(name);
        self.name_ids.insert(name.into(), id);
        id
    }
}

/// A name is stored in a field of one line.
fn tidy(name: &str) -> String {
    if name.len() <= LONGEST_SIGNATURE && name.bytes().all(|byte| byte.is_ascii_graphic()) {
        return name.to_owned();
    }
    text::clip(&text::one_line(name), LONGEST_SIGNATURE).into_owned()
}
