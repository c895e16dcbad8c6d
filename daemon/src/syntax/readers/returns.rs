//! What a function without a declared result gives, if all its `return`s agree.

use crate::syntax::facts::TermId;

#[derive(Default)]
pub struct Returns {
    agreed: Option<TermId>,
}

impl Returns {
    pub fn add(&mut self, value: TermId) {
        let agrees = self.agreed.is_none_or(|earlier| earlier == value);
        self.agreed = Some(if agrees { value } else { TermId::UNKNOWN });
    }

    pub fn value(&self) -> TermId {
        self.agreed.unwrap_or(TermId::UNKNOWN)
    }
}
