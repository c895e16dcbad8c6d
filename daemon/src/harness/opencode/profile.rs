//! Its name.

pub const NAME: &str = "opencode";
