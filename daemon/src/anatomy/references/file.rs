//! One file as the resolver sees it, and one definition in it.

use std::cell::{OnceCell, RefCell};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::anatomy::index::Symbol;
use crate::anatomy::stored_facts::module_stem;
use crate::anatomy::symbol::give_ids;
use crate::syntax::facts::{Facts, Relation, SymbolId, Term, TermId};
use crate::syntax::{Kind, Language, Lookup};

pub const DEFAULT_EXPORT: &str = "default";

pub struct File {
    pub id: i64,
    pub path: String,
    pub language: &'static Language,
    /// Without their ids.
    pub symbols: Vec<Symbol>,
    pub facts: Facts,
    /// The positions of the symbols, in the order of their names.
    by_name: OnceCell<Vec<SymbolId>>,
    /// The innermost symbol of each line.
    by_line: OnceCell<Vec<Option<SymbolId>>>,
    ids: RefCell<Vec<String>>,
}

impl File {
    pub fn new(id: i64, path: &str, language: &'static Language, symbols: Vec<Symbol>, facts: Facts) -> Self {
        Self {
            id,
            path: path.to_owned(),
            language,
            symbols,
            facts,
            by_name: OnceCell::new(),
            by_line: OnceCell::new(),
            ids: RefCell::default(),
        }
    }

    pub fn definition(self: &Rc<Self>, id: SymbolId) -> Option<Definition> {
        ((id.0 as usize) < self.symbols.len()).then(|| Definition { file: self.clone(), id })
    }

    pub fn definitions(self: &Rc<Self>) -> impl Iterator<Item = Definition> {
        (0..self.symbols.len() as u32).filter_map(|position| self.definition(SymbolId(position)))
    }

    /// At any depth, in the order of the file.
    pub fn named(self: &Rc<Self>, name: &str) -> Vec<Definition> {
        let name_of = |id: &SymbolId| self.symbols[id.0 as usize].name.as_str();
        let ignores_case = self.language.ignores_case();
        let order = |one: &str, other: &str| {
            if !ignores_case {
                return one.cmp(other);
            }
            let lower = |byte: u8| byte.to_ascii_lowercase();
            one.bytes().map(lower).cmp(other.bytes().map(lower))
        };
        let by_name = self.by_name.get_or_init(|| {
            let mut ids: Vec<SymbolId> = (0..self.symbols.len() as u32).map(SymbolId).collect();
            ids.sort_by(|one, other| order(name_of(one), name_of(other)));
            ids
        });
        let first = by_name.partition_point(|id| order(name_of(id), name).is_lt());
        let namesakes = by_name[first..]
            .iter()
            .take_while(|id| order(name_of(id), name).is_eq());
        namesakes.filter_map(|id| self.definition(*id)).collect()
    }

    /// The definitions that add to a type, and do not stand inside it.
    pub fn written_apart(self: &Rc<Self>) -> impl Iterator<Item = Definition> {
        let links = self.facts.links.iter().filter(|link| link.relation == Relation::Owner);
        links.filter_map(|link| self.definition(link.symbol))
    }

    pub fn children_named(self: &Rc<Self>, parent: Option<SymbolId>, name: &str) -> Vec<Definition> {
        let mut namesakes = self.named(name);
        namesakes.retain(|definition| definition.symbol().parent == parent);
        namesakes
    }

    /// The innermost symbol that has this line.
    pub fn around(self: &Rc<Self>, line: i64) -> Option<Definition> {
        let by_line = self.by_line.get_or_init(|| {
            let last_line = self.symbols.iter().map(|symbol| symbol.end).max().unwrap_or(0);
            let mut by_line = vec![None; last_line as usize + 1];
            for (symbol, position) in self.symbols.iter().zip(0..) {
                if let Some(lines) = by_line.get_mut(symbol.lead_line as usize..=symbol.end as usize) {
                    lines.fill(Some(SymbolId(position)));
                }
            }
            by_line
        });
        self.definition((*by_line.get(line as usize)?)?)
    }

    /// The name under which a search comes upon a term. See [`module_stem`] for imports that name nothing.
    pub fn handle(&self, term: TermId) -> &str {
        match self.facts.term(term) {
            Term::Member(of, name) => match (self.facts.term(of), self.facts.names.get(name)) {
                (Term::Module(_), DEFAULT_EXPORT) => self.handle(of),
                (_, name) => name,
            },
            Term::Name(name, _) => self.facts.names.get(name),
            Term::Module(written) => module_stem(self.facts.names.get(written)),
            Term::Symbol(id) => self.symbols.get(id.0 as usize).map_or("", |symbol| &symbol.name),
            _ => "",
        }
    }

    pub fn is_in(&self, family: &str) -> bool {
        self.language.family == family
    }
}

#[derive(Clone)]
pub struct Definition {
    pub file: Rc<File>,
    pub id: SymbolId,
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Definition {}

impl Hash for Definition {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl Definition {
    /// What tells it from every other.
    pub fn key(&self) -> (i64, SymbolId) {
        (self.file.id, self.id)
    }

    pub fn symbol(&self) -> &Symbol {
        &self.file.symbols[self.id.0 as usize]
    }

    pub fn name(&self) -> &str {
        &self.symbol().name
    }

    pub fn kind(&self) -> Kind {
        self.symbol().kind
    }

    /// See [`Symbol::id`].
    pub fn stable_id(&self) -> String {
        let mut ids = self.file.ids.borrow_mut();
        if ids.is_empty() {
            let mut symbols = self.file.symbols.clone();
            give_ids(&self.file.path, &mut symbols);
            ids.extend(symbols.into_iter().map(|symbol| symbol.id));
        }
        ids[self.id.0 as usize].clone()
    }

    pub fn parent(&self) -> Option<Self> {
        // A parent comes first, so even a damaged index leads in no circle.
        self.file
            .definition(self.symbol().parent.filter(|parent| *parent < self.id)?)
    }

    /// Itself, and each symbol around it.
    pub fn outwards(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    pub fn children_named(&self, name: &str) -> Vec<Self> {
        self.file.children_named(Some(self.id), name)
    }

    pub fn linked(&self, relation: Relation) -> impl Iterator<Item = TermId> {
        self.file.facts.linked(self.id, relation)
    }

    pub fn is_type(&self) -> bool {
        self.kind().has_methods() || self.kind() == Kind::Type
    }

    /// It is reached through a type or an object, and not by its bare name.
    pub fn is_member(&self) -> bool {
        matches!(self.kind(), Kind::Method | Kind::Field) || self.parent().is_some_and(|parent| parent.is_type())
    }

    pub fn is_constructor(&self) -> bool {
        let symbol = self.symbol();
        let has_such_a_name = match self.file.language.family {
            "ecmascript" => symbol.name == "constructor",
            "python" => symbol.name == "__init__",
            "ruby" => symbol.name == "initialize",
            "php" => symbol.name == "__construct",
            "swift" => symbol.name == "init",
            "go" | "rust" => false,
            _ => symbol.name == symbol.owner || symbol.name == "constructor",
        };
        symbol.kind == Kind::Method && has_such_a_name
    }

    /// The package and the holders, with dots between them.
    pub fn namespace(&self) -> String {
        let mut parts = Vec::new();
        let mut inner = self.clone();
        loop {
            let parent = inner.parent();
            let owner = &inner.symbol().owner;
            if !owner.is_empty() && parent.as_ref().is_none_or(|parent| parent.name() != owner) {
                parts.push(owner.clone());
            }
            let Some(parent) = parent else { break };
            parts.push(parent.name().to_owned());
            inner = parent;
        }
        parts.push(self.file.facts.package.clone());
        parts.retain(|part| !part.is_empty());
        parts.reverse();
        with_dots(parts.join("."))
    }

    pub fn full_name(&self) -> String {
        with_dots(dotted(&self.namespace(), self.name()))
    }

    /// Whether this is an enum whose constants are also named without it, as in C.
    pub fn shares_its_constants(&self) -> bool {
        let is_scoped = ["enum class", "enum struct"]
            .iter()
            .any(|mark| self.symbol().signature.contains(mark));
        self.kind() == Kind::Enum && self.file.is_in("c") && !is_scoped
    }

    fn is_in_a_header(&self) -> bool {
        let ending = self.file.path.rsplit('.').next().unwrap_or("");
        ending.starts_with(['h', 'H'])
    }

    /// In C, a definition outside the headers that is no mere declaration. Another such is another thing.
    pub fn is_unshared_body(&self) -> bool {
        let signature = &self.symbol().signature;
        let is_declaration =
            signature.starts_with("extern ") || (self.kind().is_callable() && signature.ends_with(';'));
        self.file.is_in("c") && !self.is_in_a_header() && !is_declaration && self.kind() != Kind::Module
    }

    /// What C calls `static`: no other file can use it.
    pub fn is_kept_to_its_file(&self) -> bool {
        let is_static = self.symbol().signature.starts_with("static ") || self.kind() == Kind::Macro;
        self.file.is_in("c") && !self.is_in_a_header() && is_static && !self.is_member()
    }

    /// Whether the two are overloads, or the declaration and the body, or parts, of one thing.
    pub fn is_one_with(&self, other: &Self) -> bool {
        if self.name() != other.name() || !self.file.is_in(other.file.language.family) {
            return false;
        }
        let are_both_callable_or_neither = self.kind().is_callable() == other.kind().is_callable();
        let are_in_one_file = self.file.id == other.file.id;
        if self.file.language.lookup == Lookup::Namespace {
            let are_rivals = self.is_unshared_body() && other.is_unshared_body();
            let is_either_kept = self.is_kept_to_its_file() || other.is_kept_to_its_file();
            let may_span_files = !is_either_kept && !are_rivals && !self.file.is_in("shell");
            return are_both_callable_or_neither
                && (are_in_one_file || may_span_files)
                && self.namespace() == other.namespace();
        }
        let (this, that) = (self.symbol(), other.symbol());
        let are_siblings = are_in_one_file && this.parent == that.parent && this.owner == that.owner;
        let has_separate_namespaces = self.file.is_in("rust") || (this.parent.is_none() && !self.file.is_in("python"));
        let are_alike = are_both_callable_or_neither && (this.kind == Kind::Impl) == (that.kind == Kind::Impl);
        are_siblings && (are_alike || !has_separate_namespaces)
    }
}

pub fn dotted(namespace: &str, name: &str) -> String {
    if namespace.is_empty() {
        name.to_owned()
    } else {
        format!("{namespace}.{name}")
    }
}

fn with_dots(path: String) -> String {
    if path.contains([':', '\\']) {
        path.replace("::", ".").replace('\\', ".")
    } else {
        path
    }
}
