//! Putting wolfd in place: enrolling a project, taking over from OpenWolf, services and upgrades.

pub mod enrol;
pub mod global;
pub mod locations;
pub mod merge_driver;
pub mod migration;
pub mod outcome;
mod private;
pub mod proofs;
pub mod removal;
pub mod renew;
pub mod restore;
pub mod service;
pub mod takeover;
pub mod uninstall;
pub mod upgrade;
