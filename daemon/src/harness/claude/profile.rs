//! Its name.

pub const NAME: &str = "claude";
