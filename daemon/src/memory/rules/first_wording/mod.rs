//! How the first release read a rule. It takes far too much for a ban, and serves only the approvals given under it:
//! a person approved what this reading showed them, so it must never change.

mod reader;
mod vocabulary;

pub use reader::read;
