//! The daemon and its command line. `docs/architecture.md` maps the modules; they depend downwards
//! in the order listed here.

pub mod cli;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
pub mod server;

mod http;

mod app;

mod install;

mod harness;

mod anatomy;
mod governor;
mod handover;
mod ledger;
mod memory;
mod receipts;
mod records;

mod project;
mod store;
mod syntax;

mod platform;
mod text;

pub mod error;

#[doc(hidden)]
pub use platform::allocator::Allocator;
#[doc(hidden)]
pub use syntax::{Language, use_fast_allocator};
