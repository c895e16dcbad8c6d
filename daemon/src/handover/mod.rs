//! Moving a task between agents: packets of evidence, and their arrival in a session.

pub mod arrivals;
mod diffstat;
mod log_prefix;
pub mod packet;
mod repository;
mod story;

pub use story::{Evidence, Said, Source, Story};
