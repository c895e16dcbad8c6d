//! From changed definitions to the tests that reach them, through their users and those users' users.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;
use serde::Serialize;

use super::between::runs_top_level_code;
use crate::anatomy::references::{Binding, Definition, File, Found, Importers, Resolver};
use crate::anatomy::role::Role;
use crate::syntax::Kind;

/// How many definitions between the change and its tests are followed.
pub const MOST_FOLLOWED: usize = 1000;

#[derive(Clone, Serialize, ts_rs::TS)]
pub struct Test {
    pub path: String,
    /// Every use on the way to it is certain.
    pub certain: bool,
    /// How many uses lie on that way. It is 0 for a test that has itself changed.
    pub steps: usize,
    /// The name that it uses or the file that it imports, at the end of that way.
    pub through: Option<String>,
}

/// What a change can spread through.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Carrier {
    Definition(Definition),
    /// A name that a file imports or exports.
    Binding(Binding),
    /// The top-level code of the file with this id.
    File(i64),
}

struct Step {
    carrier: Carrier,
    certain: bool,
    steps: usize,
}

/// It follows certain uses before any possible one, and nearer ones first.
pub struct Reach<'r, 'a> {
    resolver: &'r Resolver<'a>,
    importers: &'r Importers<'r>,
    certain: VecDeque<Step>,
    possible: VecDeque<Step>,
    followed: HashSet<Carrier>,
    tests: BTreeMap<String, Test>,
}

impl<'r, 'a> Reach<'r, 'a> {
    pub fn new(resolver: &'r Resolver<'a>, importers: &'r Importers<'r>) -> Self {
        Self {
            resolver,
            importers,
            certain: VecDeque::new(),
            possible: VecDeque::new(),
            followed: HashSet::default(),
            tests: BTreeMap::new(),
        }
    }

    pub fn add_changed_test(&mut self, path: &str) {
        self.add_test(Test {
            path: path.to_owned(),
            certain: true,
            steps: 0,
            through: None,
        });
    }

    /// `definition` is `None` for what is no longer where these uses look for it.
    pub fn start_from(&mut self, definition: Option<&Definition>, name: &str, uses: &[Found]) {
        self.add_uses(name, uses, true, 0);
        if let Some(definition) = definition {
            if is_in_tests(definition) {
                self.add_changed_test(&definition.file.path);
            }
            self.followed.insert(Carrier::Definition(definition.clone()));
            self.add_owner_if_unused(definition, uses, 0);
            // The method of an object that a file exports whole is called by whatever is handed that object.
            let has_no_owner = definition.kind() == Kind::Method && self.resolver.owner_of(definition).is_none();
            if has_no_owner && runs_top_level_code(&definition.file) {
                self.push_possible(Carrier::File(definition.file.id), 0);
            }
        }
    }

    pub fn start_from_binding(&mut self, binding: Binding) {
        self.push_possible(Carrier::Binding(binding), 0);
    }

    /// For a change that may concern anything in the file.
    pub fn start_from_file(&mut self, file: &Rc<File>) {
        self.push_possible(Carrier::File(file.id), 0);
        if Role::of(&file.path) == Role::Test {
            return;
        }
        let is_outermost = |it: &Definition| it.parent().is_none_or(|parent| parent.kind() == Kind::Module);
        for definition in file.definitions().filter(is_outermost) {
            if usable_from_outside(definition.clone()).as_ref() == Some(&definition) && !is_in_tests(&definition) {
                self.push_possible(Carrier::Definition(definition), 0);
            }
        }
    }

    /// For a file that is gone, and that others may still import.
    pub fn start_from_lost_file(&mut self, path: &str) -> Result<()> {
        for importer in self.importers.left_without(path, self.resolver)? {
            self.add_importer_if_a_test(&importer, path, 1);
            self.push_possible(Carrier::File(importer.id), 1);
        }
        Ok(())
    }

    /// The tests, the surest and nearest first, and whether every way was followed to its end.
    pub fn finish(mut self) -> Result<(Vec<Test>, bool)> {
        let mut searches = 0;
        while let Some(step) = self.certain.pop_front().or_else(|| self.possible.pop_front()) {
            if !self.followed.insert(step.carrier.clone()) {
                continue;
            }
            searches += usize::from(!matches!(step.carrier, Carrier::File(_)));
            if searches > MOST_FOLLOWED {
                break;
            }
            match &step.carrier {
                Carrier::Definition(definition) => self.follow_definition(definition, step.certain, step.steps)?,
                Carrier::Binding(binding) => self.follow_binding(binding, step.steps)?,
                Carrier::File(id) => self.follow_file(*id, step.steps)?,
            }
        }
        let mut tests: Vec<Test> = self.tests.into_values().collect();
        tests.sort_by_key(|test| (!test.certain, test.steps));
        Ok((tests, searches <= MOST_FOLLOWED))
    }

    fn follow_definition(&mut self, definition: &Definition, certain: bool, steps: usize) -> Result<()> {
        let uses = self.resolver.uses_of(std::slice::from_ref(definition))?;
        self.add_uses(&definition.symbol().qualified_name(), &uses, certain, steps);
        self.add_owner_if_unused(definition, &uses, steps);
        Ok(())
    }

    fn follow_binding(&mut self, binding: &Binding, steps: usize) -> Result<()> {
        let (uses, passed_on) = self.resolver.uses_of_binding(binding, self.importers)?;
        self.add_uses(&self.resolver.label_of(binding), &uses, false, steps);
        for binding in passed_on {
            self.push_possible(Carrier::Binding(binding), steps + 1);
        }
        Ok(())
    }

    /// Top-level code runs for whoever imports the file, and it may fill the file's variables.
    fn follow_file(&mut self, id: i64, steps: usize) -> Result<()> {
        let Some(file) = self.resolver.file(id) else {
            return Ok(());
        };
        for importer in self.importers.of(id, self.resolver)? {
            self.add_importer_if_a_test(&importer, &file.path, steps + 1);
            let bindings = self.resolver.bindings_from(&importer, &file);
            // A barrel only passes names on, and those who import it want few of them.
            let is_for_its_effects = !bindings.iter().any(|binding| importer.makes_use_of(binding));
            if is_for_its_effects && !self.importers.is_a_catalogue(importer.id, self.resolver)? {
                self.push_possible(Carrier::File(importer.id), steps + 1);
            }
            for binding in bindings {
                self.push_possible(Carrier::Binding(binding), steps + 1);
            }
        }
        if Role::of(&file.path) != Role::Test {
            let is_a_variable =
                |it: &Definition| it.kind().is_value() && it.parent().is_none() && !it.symbol().is_local;
            for variable in file.definitions().filter(is_a_variable) {
                self.push_possible(Carrier::Definition(variable), steps);
            }
        }
        Ok(())
    }

    fn add_importer_if_a_test(&mut self, importer: &File, imported: &str, steps: usize) {
        if Role::of(&importer.path) == Role::Test {
            self.add_test(Test {
                path: importer.path.clone(),
                certain: false,
                steps,
                through: Some(imported.to_owned()),
            });
        }
    }

    fn add_uses(&mut self, name: &str, uses: &[Found], is_certain_so_far: bool, steps_so_far: usize) {
        for found in uses {
            let (certain, steps) = (is_certain_so_far && found.is_certain, steps_so_far + 1);
            let user = found.file.around(found.line).and_then(usable_from_outside);
            let is_a_test = Role::of(&found.file.path) == Role::Test || user.as_ref().is_some_and(is_in_tests);
            if is_a_test {
                self.add_test(Test {
                    path: found.file.path.clone(),
                    certain,
                    steps,
                    through: Some(name.to_owned()),
                });
            }
            // Other tests may use a test file's helpers, but nothing uses a test.
            let is_an_end =
                |user: &Definition| is_in_tests(user) || (is_a_test && user.name().to_lowercase().starts_with("test"));
            match user {
                Some(user) if is_an_end(&user) => {}
                Some(user) => self.push(Step {
                    carrier: Carrier::Definition(user),
                    certain,
                    steps,
                }),
                None => self.add_top_level_use(found, steps),
            }
        }
    }

    fn add_top_level_use(&mut self, found: &Found, steps: usize) {
        if runs_top_level_code(&found.file) && !found.file.only_binds_names_on(found.line) {
            self.push_possible(Carrier::File(found.file.id), steps);
        }
    }

    /// The language or a framework calls such a method, so whoever uses its type may reach it.
    fn add_owner_if_unused(&mut self, definition: &Definition, uses: &[Found], steps: usize) {
        if uses.is_empty()
            && definition.kind() == Kind::Method
            && let Some(owner) = self.resolver.owner_of(definition)
        {
            self.push_possible(Carrier::Definition(owner), steps);
        }
    }

    fn push_possible(&mut self, carrier: Carrier, steps: usize) {
        self.push(Step {
            carrier,
            certain: false,
            steps,
        });
    }

    fn push(&mut self, step: Step) {
        let queue = if step.certain {
            &mut self.certain
        } else {
            &mut self.possible
        };
        queue.push_back(step);
    }

    fn add_test(&mut self, test: Test) {
        let rank = |test: &Test| (!test.certain, test.steps);
        if self.tests.get(&test.path).is_none_or(|known| rank(&test) < rank(known)) {
            self.tests.insert(test.path.clone(), test);
        }
    }
}

/// The definition itself, or the function that it is local to.
fn usable_from_outside(definition: Definition) -> Option<Definition> {
    let usable = definition.outwards().find(|outer| !outer.symbol().is_local)?;
    (!matches!(usable.kind(), Kind::Module | Kind::Impl) || is_in_tests(&usable)).then_some(usable)
}

/// Rust keeps tests beside the code.
fn is_in_tests(definition: &Definition) -> bool {
    let mut outwards = definition.outwards();
    outwards.any(|outer| outer.kind() == Kind::Module && matches!(outer.name(), "tests" | "test"))
}
