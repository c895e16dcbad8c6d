//! Who uses a definition. Each file's facts were gathered by the scan, and are joined here when the question is asked,
//! so no answer depends on work that an edit has left undone.
//!
//! `search` finds the uses that may mean the definition, `terms` works out what each means, with the help of `scopes`,
//! `modules` and `types`, and `verdict` compares the two.

mod answer;
mod bindings;
mod built_in;
mod file;
mod importers;
mod indirect;
mod loose;
mod meaning;
mod modules;
mod overloads;
mod resolver;
mod scopes;
mod search;
mod stand_ins;
mod terms;
#[cfg(test)]
mod tests;
mod types;
mod verdict;
mod wording;

pub use answer::{Place, Reference, Uses, uses};
pub use bindings::Binding;
pub use file::{Definition, File};
pub use importers::Importers;
pub use indirect::targets_behind;
pub use loose::Former;
pub use resolver::{Resolver, with_resolver};
pub use search::Found;
pub use wording::listing;
