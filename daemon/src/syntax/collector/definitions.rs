//! The symbols of a file, and what links them to types.

use super::{Collector, Definition};
use crate::syntax::facts::{Link, Relation, SymbolId, TermId};
use crate::syntax::heading::{self, LONGEST_SIGNATURE};
use crate::syntax::symbol::{Kind, Symbol};
use crate::text;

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

/// A name is stored in a field of one line.
fn tidy(name: &str) -> String {
    if name.len() <= LONGEST_SIGNATURE && name.bytes().all(|byte| byte.is_ascii_graphic()) {
        return name.to_owned();
    }
    text::clip(&text::one_line(name), LONGEST_SIGNATURE).into_owned()
}
