//! Putting wolfd in place: enrolling a project, taking over from OpenWolf, services and upgrades.

pub mod service;
pub mod takeover;
pub mod upgrade;
