//! The daemon and its command line. `docs/architecture.md` maps the modules; they depend downwards
//! in the order listed here.

pub mod cli;
pub mod server;

mod api;

mod harness;

mod hooks;

mod anatomy;
mod governor;

mod estimates;
mod health;

mod project;
mod store;
mod syntax;
mod text;

#[doc(hidden)]
pub use syntax::Language;
