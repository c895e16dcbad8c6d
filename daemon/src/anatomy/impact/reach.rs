//! From changed definitions to the tests that reach them, through their users and those users' users.

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;
use foldhash::HashSet;
use serde::Serialize;

use crate::anatomy::references::{Definition, Found, Resolver};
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
    /// The name that it uses, at the end of that way.
    pub through: Option<String>,
}

struct Step {
    definition: Definition,
    certain: bool,
    steps: usize,
}

/// It follows certain uses before any possible one, and nearer ones first.
pub struct Reach<'r, 'a> {
    resolver: &'r Resolver<'a>,
    certain: VecDeque<Step>,
    possible: VecDeque<Step>,
    followed: HashSet<Definition>,
    tests: BTreeMap<String, Test>,
}

impl<'r, 'a> Reach<'r, 'a> {
    pub fn new(resolver: &'r Resolver<'a>) -> Self {
        Self {
            resolver,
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

    /// `definition` is `None` for what has been removed.
    pub fn start_from(&mut self, definition: Option<&Definition>, name: &str, uses: &[Found]) {
        self.add_uses(name, uses, true, 0);
        if let Some(definition) = definition {
            if is_in_tests(definition) {
                self.add_changed_test(&definition.file.path);
            }
            self.followed.insert(definition.clone());
            self.add_owner_if_unused(definition, uses, 0);
        }
    }

    /// The tests, the surest and nearest first, and whether every way was followed to its end.
    pub fn finish(mut self) -> Result<(Vec<Test>, bool)> {
        let mut is_complete = true;
        let limit = self.followed.len() + MOST_FOLLOWED;
        while let Some(step) = self.certain.pop_front().or_else(|| self.possible.pop_front()) {
            if !self.followed.insert(step.definition.clone()) {
                continue;
            }
            if self.followed.len() > limit {
                is_complete = false;
                break;
            }
            let uses = self.resolver.uses_of(std::slice::from_ref(&step.definition))?;
            self.add_uses(
                &step.definition.symbol().qualified_name(),
                &uses,
                step.certain,
                step.steps,
            );
            self.add_owner_if_unused(&step.definition, &uses, step.steps);
        }
        let mut tests: Vec<Test> = self.tests.into_values().collect();
        tests.sort_by_key(|test| (!test.certain, test.steps));
        Ok((tests, is_complete))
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
            if let Some(definition) = user.filter(|user| !is_an_end(user)) {
                self.push(Step {
                    definition,
                    certain,
                    steps,
                });
            }
        }
    }

    /// The language or a framework calls such a method, so whoever uses its type may reach it.
    fn add_owner_if_unused(&mut self, definition: &Definition, uses: &[Found], steps: usize) {
        if uses.is_empty()
            && definition.kind() == Kind::Method
            && let Some(owner) = self.resolver.owner_of(definition)
        {
            self.push(Step {
                definition: owner,
                certain: false,
                steps,
            });
        }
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
