//! The token ledger: what the agents' own logs say that each request used, and what that would cost.

mod agent_costs;
mod attribution;
mod cursor;
mod finding;
pub mod import;
pub mod limits;
pub mod long_results;
pub mod model_names;
pub mod openings;
pub mod outlook;
pub mod prices;
pub mod query;
pub mod rebuilds;
pub mod sessions;
mod tokens;
pub mod windows;
mod writer;

pub use finding::{CallPlace, Fact, Finding, Kind, PlanLimit, Request, SessionCost, Thread, key};
pub use import::{snapshot, written_at};
pub use tokens::Tokens;
