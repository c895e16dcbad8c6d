//! What one side of a merge has done to each piece of the base.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::piece::{Piece, Role};

#[derive(Clone, Copy)]
pub enum Fate<'a> {
    Kept,
    Removed,
    Edited(&'a Piece<'a>),
    /// Another piece has its place. That may be an edit, or a removal and an addition.
    Displaced(&'a Piece<'a>),
}

pub struct Changes<'a> {
    /// One for each piece of the base.
    pub fates: Vec<Fate<'a>>,
    /// What was added before each piece of the base, and after the last.
    pub additions: Vec<Vec<&'a Piece<'a>>>,
}

impl<'a> Fate<'a> {
    pub fn successor(self) -> Option<&'a Piece<'a>> {
        match self {
            Self::Edited(piece) | Self::Displaced(piece) => Some(piece),
            Self::Kept | Self::Removed => None,
        }
    }
}

impl<'a> Changes<'a> {
    pub fn between(base: &[Piece], side: &'a [Piece<'a>]) -> Self {
        let mut changes = Self {
            fates: vec![Fate::Kept; base.len()],
            additions: vec![Vec::new(); base.len() + 1],
        };
        for operation in capture_diff_slices(Algorithm::Patience, &texts(base), &texts(side)) {
            if operation.tag() != DiffTag::Equal {
                changes.explain(base, operation.old_range(), &side[operation.new_range()]);
            }
        }
        changes
    }

    /// Every piece that the base lacks.
    pub fn new_pieces(&self) -> impl Iterator<Item = &'a Piece<'a>> {
        let successors = self.fates.iter().filter_map(|fate| fate.successor());
        self.additions.iter().flatten().copied().chain(successors)
    }

    /// `new` stands where the base had the pieces at `old`.
    fn explain(&mut self, base: &[Piece], old: Range<usize>, new: &'a [Piece<'a>]) {
        let mut unexplained_old = old.start;
        let mut unexplained_new = 0;
        for at in old.clone() {
            let rest = &new[unexplained_new..];
            let same = rest.iter().position(|piece| piece.says_the_same_as(&base[at]));
            let is_edit = |piece: &Piece| {
                let is_anothers = base[at + 1..old.end].iter().any(|later| piece.says_the_same_as(later));
                piece.is_surely_edit_of(&base[at]) && !is_anothers
            };
            let found = same.or_else(|| rest.iter().position(is_edit));
            if let Some(offset) = found.filter(|_| base[at].role != Role::Blank) {
                self.explain_by_place(base, unexplained_old..at, &rest[..offset]);
                self.fates[at] = Fate::Edited(&rest[offset]);
                unexplained_old = at + 1;
                unexplained_new += offset + 1;
            }
        }
        self.explain_by_place(base, unexplained_old..old.end, &new[unexplained_new..]);
    }

    fn explain_by_place(&mut self, base: &[Piece], old: Range<usize>, new: &'a [Piece<'a>]) {
        let mut rest = new;
        for at in old.clone() {
            let is_successor = |piece: &Piece| base[at].role != Role::Blank && piece.may_be_edit_of(&base[at]);
            let mut in_this_section = rest
                .iter()
                .take_while(|piece| piece.role != Role::Heading || is_successor(piece));
            let Some(offset) = in_this_section.position(is_successor) else {
                self.fates[at] = Fate::Removed;
                continue;
            };
            self.additions[at].extend(&rest[..offset]);
            self.fates[at] = Fate::Displaced(&rest[offset]);
            rest = &rest[offset + 1..];
        }
        self.additions[old.end].extend(rest);
    }
}

fn texts<'a>(pieces: &[Piece<'a>]) -> Vec<&'a str> {
    pieces.iter().map(|piece| piece.text).collect()
}
