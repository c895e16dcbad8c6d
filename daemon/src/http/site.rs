//! What every request is served from.

use std::sync::Arc;

use crate::app::App;

#[derive(Clone)]
pub struct Site {
    pub app: Arc<App>,
    pub port: u16,
}
