//! The dashboard's server, on loopback. `routes` lists its API, and `router` shows what a request passes through.

mod api;
mod assets;
mod call;
mod dashboard;
mod guard;
mod input;
mod listener;
mod live;
mod paging;
mod port;
mod refusal;
mod router;
mod routes;
mod site;
mod sorting;
mod sources;
pub mod tokens;
#[cfg(test)]
mod typescript;

pub use dashboard::Dashboard;
