//! `settings.json` in the user's own folder: what no repository may decide.

use std::path::PathBuf;
use std::sync::Arc;

use wolf_protocol::Home;

use crate::project::config::{choice, section};
use crate::project::files;
use crate::project::watched::Watched;
use crate::text::json;

const FILE: &str = "settings.json";

choice!(UpdateMode { Compatible = "compatible", All = "all", Notify = "notify", Off = "off" });
choice!(Trust { Notes = "notes", Reviewed = "reviewed" });

section!(Settings {
    rules: Rules = Rules::default(),
    dashboard: Dashboard = Dashboard::default(),
    updates: Updates = Updates::default(),
    /// Why the file was not used.
    #[serde(skip)]
    problem: Option<String> = None,
});
section!(Rules { trust: Trust = Trust::Notes, accept_native: bool = false, store: Option<PathBuf> = None });

section!(Dashboard {
    enabled: bool = true,
    port: u16 = 18791
});
section!(Updates {
    mode: UpdateMode = UpdateMode::Compatible
});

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

    /// A file that cannot be read may have asked for the strictest trust, so that is what it gets.
    pub fn get(&self) -> Arc<Settings> {
        self.watched.get(|_, _| {
            // This file is the user's own, so it may be a link to anywhere.
            let parse = || {
                let settings = json::parse(&files::read(&self.path)?.unwrap_or_default())?;
                let flat = settings
                    .as_object()
                    .into_iter()
                    .flatten()
                    .find_map(|(key, _)| key.split_once('.'));
                flat.map_or(Ok(()), |(outer, inner)| {
                    Err(anyhow::anyhow!(
                        "write {outer}.{inner} as {{{outer:?}: {{{inner:?}: …}}}}"
                    ))
                })?;
                anyhow::Ok(serde_json::from_value(settings)?)
            };
            parse().unwrap_or_else(|error| Settings {
                rules: Rules {
                    trust: Trust::Reviewed,
                    ..Rules::default()
                },
                dashboard: Dashboard::default(),
                updates: Updates {
                    mode: UpdateMode::Notify,
                },
                problem: Some(format!(
                    "{} is not used, and only reviewed rules apply until it is mended: {error:#}",
                    self.path.display()
                )),
            })
        })
    }
}
