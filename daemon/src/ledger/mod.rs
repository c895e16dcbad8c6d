//! The token ledger: what the agents' own logs say that each request used, and what that would cost.

mod agent_costs;
mod attribution;
mod cursor;
mod finding;
pub mod import;
mod model_names;
pub mod prices;
pub mod query;
pub mod rebuilds;
mod tokens;
mod writer;

pub use finding::{Fact, Finding, Kind, Request, SessionCost, Thread, key};
pub use import::snapshot;
pub use tokens::Tokens;
