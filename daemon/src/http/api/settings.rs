//! The route that changes the settings which Overview and Jobs show, as `wolfctl config set` does.

use anyhow::{Result, bail};
use serde::Deserialize;
use ts_rs::TS;

use crate::app::settings::{Change, Outcome, Places};
use crate::error::Error;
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
    let outcome = Change::set(&places, setting.key(), &[value], None)?.apply(&places, None)?;
    call.app.services.personal.forget();
    match outcome {
        Outcome::Done(changed) => Ok(changed.notes),
        Outcome::NeedsPerson(loss) => {
            let refusal = Error::usage(format!("nothing was changed, because this {loss}"));
            bail!(refusal.hint("Use `wolfctl config` in your own terminal."))
        }
    }
}
