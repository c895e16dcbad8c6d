//! The local variables that are in scope at one point of a walk, and what each holds.

use foldhash::HashMap;

use super::facts::TermId;

#[derive(Clone, Copy)]
pub enum Local {
    Bound(TermId),
    /// The term is its own, and stands for all that it is assigned.
    Variable(TermId),
    /// Its type was written out, so no assignment says more about it.
    Declared(TermId),
    /// A symbol, whose uses are recorded.
    Definition(TermId),
}

impl Local {
    pub fn term(self) -> TermId {
        let (Self::Bound(term) | Self::Variable(term) | Self::Declared(term) | Self::Definition(term)) = self;
        term
    }
}

#[derive(Default)]
pub struct Locals {
    slots_by_name: HashMap<Box<str>, usize>,
    slots: Vec<Option<Local>>,
    /// What each binding hid, to be put back when its scope ends.
    hidden: Vec<(usize, Option<Local>)>,
}

/// Where a scope began.
pub struct Mark(usize);

impl Locals {
    pub fn get(&self, name: &str) -> Option<Local> {
        self.slots[*self.slots_by_name.get(name)?]
    }

    /// For as long as the variable lasts.
    pub fn replace(&mut self, name: &str, local: Local) {
        if let Some(slot) = self.slots_by_name.get(name) {
            self.slots[*slot] = Some(local);
        }
    }

    pub fn bind(&mut self, name: &str, local: Local) {
        let slot = match self.slots_by_name.get(name) {
            Some(slot) => *slot,
            None => {
                self.slots.push(None);
                self.slots_by_name.insert(name.into(), self.slots.len() - 1);
                self.slots.len() - 1
            }
        };
        self.hidden.push((slot, self.slots[slot].replace(local)));
    }

    /// For the rest of this scope, the name is no local variable.
    pub fn hide(&mut self, name: &str) {
        if let Some(&slot) = self.slots_by_name.get(name) {
            self.hidden.push((slot, self.slots[slot].take()));
        }
    }

    pub fn open_scope(&self) -> Mark {
        Mark(self.hidden.len())
    }

    pub fn close_scope(&mut self, mark: Mark) {
        for (slot, earlier) in self.hidden.drain(mark.0..).rev() {
            self.slots[slot] = earlier;
        }
    }
}
