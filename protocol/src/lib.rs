//! What wolfd's three binaries agree on: frames, the spill, and where things live.

pub mod envelope;
pub mod frame;
pub mod global;
pub mod home;
pub mod launch;
pub mod misses;
mod path_hash;
pub mod platform;
pub mod project;
pub mod route;
pub mod spill;
mod tally;

pub use envelope::{Envelope, EventId, Release, Verb};
pub use home::Home;
