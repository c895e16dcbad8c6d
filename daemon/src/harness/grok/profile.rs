//! Its name.

pub const NAME: &str = "grok";
