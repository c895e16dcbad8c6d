//! `settings.json` in the user's own folder: what no repository may decide.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use wolf_protocol::Home;

use super::declaring::{choice, section};
use super::files;
use super::watched::Watched;
use crate::error::Error;
use crate::text::json;

const FILE: &str = "settings.json";

choice!(UpdateMode { Compatible = "compatible", All = "all", Notify = "notify", Off = "off" });
choice!(Trust { Notes = "notes", Reviewed = "reviewed" });

section! {
    Settings {
        rules: Rules = Rules::default(),
        dashboard: Dashboard = Dashboard::default(),
        updates: Updates = Updates::default(),
        /// Why the file was not used.
        #[serde(skip)]
        problem: Option<String> = None,
    }
}

section! {
    Rules {
        trust: Trust = Trust::Notes,
        accept_native: bool = false,
        store: Option<PathBuf> = None,
    }
}

section! {
    Dashboard {
        enabled: bool = true,
        port: u16 = 18791,
    }
}

section! {
    Updates {
        mode: UpdateMode = UpdateMode::Compatible,
    }
}

impl Settings {
    fn read(path: &Path) -> Result<Self> {
        let settings = json::parse(&files::read(path)?.unwrap_or_default())?;
        // An unknown key is passed over, so one written as "rules.trust" would go unnoticed.
        for key in settings.as_object().into_iter().flat_map(|fields| fields.keys()) {
            if let Some((outer, inner)) = key.split_once('.') {
                let message = format!("write {outer}.{inner} as {{{outer:?}: {{{inner:?}: …}}}}");
                return Err(Error::config(message).into());
            }
        }
        Ok(serde_json::from_value(settings)?)
    }

    /// A file that cannot be read may have asked for the strictest trust, so that is what it gets.
    fn strictest(path: &Path, error: &anyhow::Error) -> Self {
        let mut settings = Self::default();
        settings.rules.trust = Trust::Reviewed;
        settings.updates.mode = UpdateMode::Notify;
        settings.problem = Some(format!(
            "{} is not used, and only reviewed rules apply until it is mended: {error:#}",
            path.display()
        ));
        settings
    }
}

pub struct UserSettings {
    path: PathBuf,
    watched: Watched<Settings>,
}

impl UserSettings {
    pub fn new(home: &Home) -> Self {
        Self {
            path: home.dir().join(FILE),
            watched: Watched::new(home.dir(), FILE),
        }
    }

    pub fn get(&self) -> Arc<Settings> {
        // This file is the user's own and may be a link to anywhere, so it is read here without confinement.
        self.watched
            .get(|_, _| Settings::read(&self.path).unwrap_or_else(|error| Settings::strictest(&self.path, &error)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(json: &str) -> Arc<Settings> {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join(FILE), json).unwrap();
        UserSettings::new(&Home::at(dir.path())).get()
    }

    #[test]
    fn keys_that_are_left_out_keep_their_defaults() {
        let settings = settings(r#"{"dashboard": {"port": 1234}}"#);
        assert_eq!(settings.dashboard.port, 1234);
        assert!(settings.dashboard.enabled);
        assert_eq!(settings.rules.trust, Trust::Notes);
    }

    #[test]
    fn a_dotted_key_is_a_problem_and_gets_the_strictest_trust() {
        let settings = settings(r#"{"rules.trust": "notes"}"#);
        assert_eq!(settings.rules.trust, Trust::Reviewed);
        assert_eq!(settings.updates.mode, UpdateMode::Notify);
        let problem = settings.problem.as_deref().unwrap();
        assert!(problem.ends_with(r#"write rules.trust as {"rules": {"trust": …}}"#));
    }
}
