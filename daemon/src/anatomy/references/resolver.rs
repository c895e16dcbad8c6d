//! The state of one question: the files that have been read, and what has been worked out so far.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashMap;

use super::file::{Definition, File};
use super::meaning::{Meaning, Want};
use crate::anatomy::index::Index;
use crate::anatomy::{imports, namesakes};
use crate::syntax::Language;
use crate::syntax::facts::{Relation, SymbolId, TermId};

/// How many steps deep one meaning may depend on others, which bounds the stack.
const DEEPEST: usize = 100;

/// The definitions of one name.
pub type ByNamespace = HashMap<String, Vec<Definition>>;

pub struct Resolver<'a> {
    pub(super) index: &'a Index,
    /// In the order of `paths`.
    ids: &'a [i64],
    paths: &'a [&'a str],
    paths_by_id: HashMap<i64, &'a str>,
    pub(super) imports: imports::Resolver<'a>,
    files: Memo<i64, Option<Rc<File>>>,
    definers: Memo<String, Rc<[i64]>>,
    pub(super) meanings: Memo<(i64, TermId, Want), Meaning>,
    pub(super) links: Memo<(Definition, Relation), Option<Meaning>>,
    /// Of a file, or of a module in one.
    pub(super) exports: Memo<(i64, Option<SymbolId>, String, Want), Option<Meaning>>,
    pub(super) modules: Memo<(String, String), Meaning>,
    pub(super) namespaces: Memo<(&'static str, String), Rc<ByNamespace>>,
    pub(super) parts: Memo<Definition, Rc<[Definition]>>,
    pub(super) lineages: Memo<Definition, Rc<[Definition]>>,
    depth: Cell<usize>,
    /// A file that cannot be read means nothing, and the question fails at its end.
    failure: RefCell<Option<anyhow::Error>>,
}

pub fn with_resolver<T>(index: &Index, root: &Path, ask: impl FnOnce(&Resolver) -> Result<T>) -> Result<T> {
    let mut select = index.db.prepare("SELECT id, path FROM files")?;
    let mut rows = select.query([])?;
    let mut ids: Vec<i64> = Vec::new();
    let mut paths: Vec<String> = Vec::new();
    while let Some(row) = rows.next()? {
        ids.push(row.get(0)?);
        paths.push(row.get(1)?);
    }
    let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
    let resolver = Resolver {
        index,
        ids: &ids,
        paths: &paths,
        paths_by_id: ids.iter().copied().zip(paths.iter().copied()).collect(),
        imports: imports::Resolver::new(root, &paths),
        files: Memo::default(),
        definers: Memo::default(),
        meanings: Memo::default(),
        links: Memo::default(),
        exports: Memo::default(),
        modules: Memo::default(),
        namespaces: Memo::default(),
        parts: Memo::default(),
        lineages: Memo::default(),
        depth: Cell::new(0),
        failure: RefCell::default(),
    };
    let answer = ask(&resolver)?;
    resolver.failure.take().map_or(Ok(answer), Err)
}

impl Resolver<'_> {
    /// `None` for a file in no known language.
    pub fn file(&self, id: i64) -> Option<Rc<File>> {
        self.files.get_or(id, None, || {
            let path = self.path_of(id);
            let language = Language::of_indexed(path)?;
            let (symbols, facts) = self.unless_failed(self.index.facts(id, path))?;
            Some(Rc::new(File::new(id, path, language, symbols, facts)))
        })
    }

    pub(super) fn path_of(&self, id: i64) -> &str {
        self.paths_by_id.get(&id).copied().unwrap_or("")
    }

    /// By its position in the list that `imports` was made from.
    pub(super) fn file_at(&self, position: usize) -> Option<Rc<File>> {
        Language::of_indexed(self.paths[position])?;
        self.file(self.ids[position])
    }

    /// The files of one family that define the name or add to a type of that name, among those that `is_in_reach` accepts.
    pub(super) fn files_defining(&self, name: &str, family: &str, is_in_reach: impl Fn(&str) -> bool) -> Vec<Rc<File>> {
        let ids = self.definers_of(name);
        let is_wanted = |id: &&i64| {
            let path = self.path_of(**id);
            is_in_reach(path) && Language::of_indexed(path).is_some_and(|language| language.family == family)
        };
        ids.iter().filter(is_wanted).filter_map(|id| self.file(*id)).collect()
    }

    /// In any language.
    pub(super) fn definers_of(&self, name: &str) -> Rc<[i64]> {
        self.definers.get_or(name.to_owned(), Rc::default(), || {
            let found = namesakes::files_defining(self.index, name);
            self.unless_failed(found).unwrap_or_default().into()
        })
    }

    /// Gives `too_deep` in place of taking one more step down.
    pub(super) fn one_step_down<T>(&self, too_deep: T, work: impl FnOnce() -> T) -> T {
        let depth = self.depth.get();
        if depth == DEEPEST {
            return too_deep;
        }
        self.depth.set(depth + 1);
        let outcome = work();
        self.depth.set(depth);
        outcome
    }

    fn unless_failed<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.failure.replace(Some(error))).ok()
    }
}

/// Answers that have been worked out.
pub(super) struct Memo<Key, Value>(RefCell<HashMap<Key, Value>>);

impl<Key, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<Key: Clone + Eq + Hash, Value: Clone> Memo<Key, Value> {
    /// Work that leads back to its own key gets `in_a_circle`.
    pub fn get_or(&self, key: Key, in_a_circle: Value, work: impl FnOnce() -> Value) -> Value {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key.clone(), in_a_circle);
        let value = work();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}
