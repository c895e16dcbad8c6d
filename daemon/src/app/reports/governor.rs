//! What the governor kept out of a project's contexts.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::Connection;
use serde::Serialize;
use wolf_protocol::Home;

use crate::error::{Error, OrWarn};
use crate::governor::history::{self, Replacement};
use crate::governor::saved;
use crate::governor::track_record::{BackOff, TrackRecord};
use crate::project::Project;
use crate::records::estimates::{self, Figures};
use crate::{store, text};

const LONGEST_ORIGINAL: usize = 200_000;

#[derive(Serialize, ts_rs::TS)]
pub struct KeptOut {
    /// Always "estimated": these are character counts, not a tokeniser's.
    pub basis: &'static str,
    pub families: Vec<Family>,
    /// Tokens kept out, less those injected and those fetched again. It can be negative.
    pub net: i64,
    /// The families that pass whole for now, because their results kept being fetched again.
    pub backed_off: Vec<BackOff>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Family {
    pub family: String,
    #[serde(flatten)]
    pub figures: Figures,
    pub net: i64,
}

impl KeptOut {
    /// Some family was condensed only where the agent would itself have shown no more than a preview.
    pub fn replaced_only_previews(&self) -> bool {
        let mut figures = self.families.iter().map(|family| family.figures);
        figures.any(|figures| figures.condensed > 0 && figures.baseline == figures.entered)
    }

    /// Replacements that the agent did not confirm, and that are therefore not counted.
    pub fn unconfirmed(&self) -> i64 {
        self.families.iter().map(|family| family.figures.unconfirmed).sum()
    }
}

pub fn kept_out(home: &Home, project: &Project) -> Result<KeptOut> {
    kept_out_of(&store::snapshot(home)?, Some(&project.id))
}

/// Of every project, if none is given.
pub(super) fn kept_out_of(db: &Connection, project: Option<&str>) -> Result<KeptOut> {
    let mut families = Vec::new();
    for (family, figures) in estimates::by_source(db, project)? {
        let net = figures.net();
        families.push(Family { family, figures, net });
    }
    let backed_off = match project {
        Some(project) => TrackRecord::load(db, project)?.backed_off(Timestamp::now()),
        None => Vec::new(),
    };
    Ok(KeptOut {
        basis: "estimated",
        net: families.iter().map(|family| family.net).sum(),
        families,
        backed_off,
    })
}

pub fn replacements(home: &Home, project: &Project) -> Result<Vec<Replacement>> {
    Ok(history::replacements(&store::snapshot(home)?, project)?)
}

#[derive(Serialize, ts_rs::TS)]
pub struct Comparison {
    #[serde(flatten)]
    replacement: Replacement,
    /// Empty if the agent discarded it.
    condensed: String,
    /// `None` once the saved copy has been evicted.
    original: Option<String>,
}

pub fn comparison(home: &Home, project: &Project, replacement: i64) -> Result<Comparison> {
    let kept = history::replacement_with_text(&store::snapshot(home)?, project, replacement)?;
    let (replacement, condensed) = kept.context(Error::usage("that result is no longer kept"))?;
    Ok(Comparison {
        original: original_of(project, &condensed),
        condensed,
        replacement,
    })
}

/// A condensed result names its saved copy near its end.
fn original_of(project: &Project, condensed: &str) -> Option<String> {
    let name = condensed.lines().rev().find_map(saved::mentioned_in)?;
    let copy = project.read(&format!(".wolf/cache/bash/{name}"));
    let original = copy.or_warn("a result's original is not shown")??;
    Some(text::clip(&original, LONGEST_ORIGINAL).into_owned())
}
