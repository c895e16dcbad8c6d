//! The file's name, and what a new one holds.

pub const FILE: &str = ".wolf/cerebrum.md";
pub const TEMPLATE: &str = include_str!("../../../../packaging/templates/cerebrum.md");
