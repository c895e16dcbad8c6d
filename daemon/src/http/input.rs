//! The inputs that many routes share.

use serde::Deserialize;
use ts_rs::TS;

pub const LARGEST_BODY: usize = 64 << 10;

#[derive(Deserialize, TS)]
pub struct Nothing {}

#[derive(Deserialize, TS)]
pub struct Id {
    pub id: String,
}
