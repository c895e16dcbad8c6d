//! The route that changes the settings which Overview and Jobs show, as `wolfctl config set` does.

use anyhow::Result;
use serde::Deserialize;
use ts_rs::TS;

use crate::app::settings::{Change, Places};
use crate::http::call::Call;

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ShownSetting {
    Enabled,
    Jobs,
    Receipts,
}

impl ShownSetting {
    fn key(self) -> &'static str {
        match self {
            Self::Enabled => "enabled",
            Self::Jobs => "cron.enabled",
            Self::Receipts => "visibility.mode",
        }
    }
}

#[derive(Deserialize, TS)]
pub struct SettingChange {
    setting: ShownSetting,
    value: String,
}

/// Returns what else bears on the change's effect.
pub fn set(call: &Call, SettingChange { setting, value }: SettingChange) -> Result<Vec<String>> {
    let places = Places::new(call.home(), Some(call.project()?));
    let changed = Change::set(&places, setting.key(), &[value], None)?.apply_unasked(&places)?;
    // It has to hold for the very next event.
    call.app.services.personal.forget();
    Ok(changed.notes)
}
