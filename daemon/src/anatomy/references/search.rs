//! Finding the uses of a definition, under its own name and under every alias of it.

use std::rc::Rc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::file::{DEFAULT_EXPORT, Definition, File};

use super::overloads;
use super::resolver::Resolver;
use super::verdict::{Subject, Verdict};

use crate::anatomy::stored_facts::module_stem;
use crate::syntax::facts::{Reach, Term, Use, WHOLE_EXPORT};
use crate::syntax::{Kind, Language, Lookup};

/// One line that uses a definition.
pub struct Found {
    pub file: Rc<File>,
    pub line: i64,
    pub is_certain: bool,
    pub is_call: bool,
}

/// The names to look for, and the files that mention them.
#[derive(Default)]
struct Search {
    names: HashSet<String>,
    /// Names that only one file gives it.
    names_within: HashMap<i64, HashSet<String>>,
    files: HashMap<i64, Rc<File>>,
}

impl Search {
    fn candidates_in<'f>(&self, file: &'f File) -> Vec<&'f Use> {
        // A file has far fewer names than uses.
        let is_wanted: Vec<bool> = file
            .facts
            .names
            .iter()
            .map(|(_, name)| self.wants(file, name))
            .collect();
        let default = file.facts.names.iter().position(|(_, name)| name == DEFAULT_EXPORT);
        let is_a_candidate = |used: &&Use| match file.facts.term(used.term) {
            Term::Name(name, _) | Term::Member(_, name) if Some(name.0 as usize) != default => {
                is_wanted.get(name.0 as usize) == Some(&true)
            }
            _ => self.wants(file, file.handle(used.term)),
        };
        file.facts.uses.iter().filter(is_a_candidate).collect()
    }

    fn wants(&self, file: &File, name: &str) -> bool {
        if file.language.ignores_case() {
            return self.names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name));
        }
        self.names.contains(name)
            || self
                .names_within
                .get(&file.id)
                .is_some_and(|names| names.contains(name))
    }
}

impl Resolver<'_> {
    /// In the order of paths and lines. `definitions` are one thing, or overloads of one name.
    pub fn uses_of(&self, definitions: &[Definition]) -> Result<Vec<Found>> {
        let Some(first) = definitions.first() else {
            return Ok(Vec::new());
        };
        let subject = Subject {
            definitions: self.with_their_other_parts(definitions),
            owner: self.owner_of(first),
        };
        let search = self.search_for(&subject)?;
        let mut found = Vec::new();
        for file in search.files.values() {
            for used in search.candidates_in(file) {
                let verdict = self.judge(&subject, file, used);
                if verdict != Verdict::No {
                    found.push(Found::new(file, used, verdict));
                }
            }
        }
        Ok(one_to_a_line(found))
    }

    /// Whether the two are overloads or parts of one thing.
    pub(super) fn are_one(&self, one: &Definition, other: &Definition) -> bool {
        one.is_one_with(other) || (one.file.is_in("c") && self.possible_parts_of(one).contains(other))
    }

    /// Signatures, getters and setters, declarations, and the parts of a class. Real overloads stay apart.
    pub fn with_their_other_parts(&self, asked: &[Definition]) -> Vec<Definition> {
        let mut all = asked.to_vec();
        // In C, a header's declaration leads on to its other bodies, as for other platforms.
        let rounds = if asked[0].file.is_in("c") { 2 } else { 1 };
        let mut known: HashSet<_> = all.iter().map(Definition::key).collect();
        for _ in 0..rounds {
            // The parts of one thing all lead to the same others.
            let mut reached = HashSet::default();
            for definition in all.clone() {
                if reached.contains(&definition.key()) {
                    continue;
                }
                for other in self.possible_parts_of(&definition) {
                    if !other.file.is_in("c") || other.kind() == Kind::Module {
                        reached.insert(other.key());
                    }
                    if asked.iter().any(|asked| !is_an_overload(&other, asked)) && known.insert(other.key()) {
                        all.push(other);
                    }
                }
            }
        }
        all
    }

    fn possible_parts_of(&self, definition: &Definition) -> Vec<Definition> {
        let name = definition.name();
        // After `using namespace`, the body of a method does not spell out where its class is.
        let class = self
            .owner_of(definition)
            .filter(|owner| owner.is_type() && definition.file.is_in("c"));
        if let Some(class) = class.filter(|_| definition.kind() == Kind::Method) {
            return self.own_members(&class, name);
        }
        let mut namesakes = match definition.file.language.lookup {
            Lookup::Namespace => {
                let by_namespace = self.by_namespace(&definition.file, name);
                by_namespace.get(&definition.namespace()).cloned().unwrap_or_default()
            }
            _ => definition.file.named(name),
        };
        namesakes.retain(|other| other.is_one_with(definition));
        namesakes
    }

    fn search_for(&self, subject: &Subject) -> Result<Search> {
        let first = subject.first();
        let mut search = Search::default();
        for definition in &subject.definitions {
            search.files.insert(definition.file.id, definition.file.clone());
        }
        // A constructor is called by the name of its class, and so by any alias of that.
        let class = subject.owner.clone().filter(|_| first.is_constructor());
        let mut new_names = vec![first.name().to_owned()];
        if first.file.language.ignores_case() {
            new_names[0].make_ascii_lowercase();
        }
        new_names.extend(class.iter().map(|class| class.name().to_owned()));
        let class = class.map(|class| Subject {
            definitions: vec![class],
            owner: None,
        });
        while !new_names.is_empty() {
            self.add_files_mentioning(&new_names, first.file.language.family, &mut search)?;
            search.names.extend(new_names);
            new_names = self.follow_aliases(class.as_ref().unwrap_or(subject), &mut search);
        }
        Ok(search)
    }

    fn add_files_mentioning(&self, names: &[String], family: &str, search: &mut Search) -> Result<()> {
        // Each importer of a default export is found by the name of the file instead.
        let names = names
            .iter()
            .map(String::as_str)
            .filter(|name| *name != DEFAULT_EXPORT || family != "ecmascript");
        for id in self.index.files_mentioning(names)? {
            let is_related = Language::of_indexed(self.path_of(id)).is_some_and(|language| language.family == family);
            if is_related && let Some(file) = self.file(id) {
                search.files.insert(id, file);
            }
        }
        Ok(())
    }

    /// Notes the names that single files give the subject. Returns the new ones that other files can import.
    fn follow_aliases(&self, subject: &Subject, search: &mut Search) -> Vec<String> {
        let mut exported = HashSet::default();
        let files: Vec<Rc<File>> = search.files.values().cloned().collect();
        for file in &files {
            for alias in &file.facts.aliases {
                let Some(name) = alias.name.map(|name| file.facts.names.get(name)) else {
                    continue;
                };
                let handle = file.handle(alias.target);
                let used = Use {
                    term: alias.target,
                    line: 0,
                    arguments: None,
                };
                let is_a_candidate = name != handle && (search.wants(file, handle) || search.wants(file, name));
                if !is_a_candidate || self.judge(subject, file, &used) == Verdict::No {
                    continue;
                }
                let names_within = search.names_within.entry(file.id).or_default();
                names_within.extend([name.to_owned(), handle.to_owned()]);
                if alias.reach != Reach::Inside {
                    exported.extend(imported_as(file, name));
                }
            }
        }
        exported
            .into_iter()
            .filter(|name| !search.names.contains(name))
            .collect()
    }
}

/// The handles by which other files import what `file` exports under `name`.
fn imported_as(file: &File, name: &str) -> Vec<String> {
    if !matches!(name, DEFAULT_EXPORT | WHOLE_EXPORT) {
        return vec![name.to_owned()];
    }
    let is_index = file
        .path
        .rsplit('/')
        .next()
        .is_some_and(|name| name.starts_with("index."));
    let mut handles = vec![module_stem(&file.path).to_owned()];
    handles.extend(is_index.then(|| ".".to_owned()));
    handles
}

/// In C, a second definition with as many parameters is taken for the declaration or the body of the first.
fn is_an_overload(other: &Definition, definition: &Definition) -> bool {
    let are_two_halves = overloads::parameter_count(other) == overloads::parameter_count(definition)
        && other.file.is_in("c")
        && (other.file.id != definition.file.id
            || other.symbol().parent != definition.symbol().parent
            || is_a_declaration(other) != is_a_declaration(definition));
    overloads::exist_in(&other.file) && other.kind().is_callable() && !are_two_halves
}

fn is_a_declaration(function: &Definition) -> bool {
    function.symbol().signature.ends_with([';', ',', '('])
}

impl Found {
    pub(super) fn new(file: &Rc<File>, used: &Use, verdict: Verdict) -> Self {
        Self {
            file: file.clone(),
            line: i64::from(used.line),
            is_certain: verdict == Verdict::Certain,
            is_call: used.arguments.is_some(),
        }
    }
}

/// The surest use on a line stands for it.
pub(super) fn one_to_a_line(mut found: Vec<Found>) -> Vec<Found> {
    let order = |found: &Found| (found.line, !found.is_certain, !found.is_call);
    found.sort_by(|a, b| a.file.path.cmp(&b.file.path).then_with(|| order(a).cmp(&order(b))));
    found.dedup_by(|later, first| (later.file.id, later.line) == (first.file.id, first.line));
    found
}
