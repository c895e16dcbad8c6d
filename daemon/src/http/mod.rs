//! The dashboard's server, on loopback. `routes` lists its API, and `router` shows what a request passes through.

mod assets;
mod call;
mod dashboard;
mod guard;
mod live;
mod memory;
mod pages;
mod port;
mod router;
mod routes;
mod site;
pub mod tokens;
#[cfg(test)]
mod typescript;
mod work;

pub use dashboard::Dashboard;
