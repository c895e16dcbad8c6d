//! Looking at settings and changing them, for `wolfctl config` and `status`. `project/` reads them for use.
//!
//! `keys` is the one table of them. `values` checks what someone types, `listing` says where each value comes from,
//! `editing` writes one, and `guarding` says when that takes a person. `strays` finds what a file holds beyond the table.
//! `governing` picks those that the dashboard shows beside the governor's figures.

mod editing;
mod governing;
mod guarding;
mod keys;
mod listing;
mod places;
mod schema;
mod strays;
mod values;

pub use editing::{Change, Changed, Outcome};
pub use governing::GovernorSettings;
pub use listing::{Entry, Listing, Source};
pub use places::{Place, Places};
pub use schema::{of_projects as project_schema, of_user as user_schema};
