//! What C, C++ and C# share: their tokens, their directives, and a copy of a file that a grammar can follow.

mod conditionals;
mod draft;
mod tokens;

pub use conditionals::{Directive, without_directives};
pub use draft::{Draft, use_words};
pub use tokens::{Sort, Token};
