//! Its name.

pub const NAME: &str = "codex";
