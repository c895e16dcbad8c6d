//! The daemon and its command line. `docs/architecture.md` maps the modules; they depend downwards
//! in the order listed here.

pub mod cli;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
pub mod server;

mod http;

mod api;
mod jobs;

mod service;
mod takeover;
mod upgrade;

mod harness;

mod hooks;

mod anatomy;
mod governor;
mod handover;
mod ledger;
mod memory;
mod receipts;

mod decisions;
mod estimates;
mod health;

mod json;
mod logfile;
mod marked;
mod platform;
mod project;
mod secrets;
mod settings;
mod store;
mod syntax;
mod text;

#[doc(hidden)]
pub use syntax::{Language, use_fast_allocator};
