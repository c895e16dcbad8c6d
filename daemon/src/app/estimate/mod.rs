//! What wolfd would have kept out of the sessions in a person's own logs. Nothing from a log is run or stored.
//!
//! One thread reads the logs. Each setting has a lane, with a thread and a governor of its own, that is given every call.

mod figures;
mod lane;
mod reading;
mod refusals;
mod run;

pub use figures::{AgentFigures, Estimate};
pub use run::estimate;
