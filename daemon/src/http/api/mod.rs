//! The routes' handlers, one file for each subject. They turn a call into a question to `app::reports`.

pub mod access;
pub mod code;
pub mod fixes;
pub mod governor;
pub mod handover;
pub mod jobs;
pub mod journal;
pub mod next_step;
pub mod overview;
pub mod rule_test;
pub mod rules;
pub mod settings;
pub mod switch;
pub mod usage;
