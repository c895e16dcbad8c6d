//! What every request is served from.

use std::sync::Arc;

use crate::app::Engine;

#[derive(Clone)]
pub struct Site {
    pub engine: Arc<Engine>,
    pub port: u16,
}
