//! Starting the lanes, feeding them, and summing up what they counted.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{Scope, ScopedJoinHandle};

use anyhow::{Context, Result, anyhow};
use indicatif::ProgressBar;
use wolf_protocol::Home;
use wolf_protocol::platform::real_path;
use wolf_protocol::project::WOLF_DIR;

use super::figures::{AgentFigures, Estimate, KindFigures, SettingFigures};
use super::lane::{Counts, KindCounts, Lane};
use super::reading::{self, Batch, Reading};
use super::refusals::Outlines;
use crate::app::services::Services;
use crate::governor::Family;
use crate::harness::agent_named;
use crate::project::config::{Config, Governing};
use crate::store::Store;
use crate::text::{self, CHARS_PER_CODE_TOKEN};

const MOST_WAITING_BATCHES: usize = 16;
const MOST_NAMED_FAILURES: usize = 5;
/// The modes that a family can be given beyond its default.
const OPT_INS: [(Family, Governing, &str); 4] = [
    (Family::Test, Governing::Fold, "fold"),
    (Family::Test, Governing::Replace, "replace"),
    (Family::Build, Governing::Replace, "replace"),
    (Family::Unknown, Governing::Replace, "replace"),
];

/// `scratch` is an empty folder, which gets a database of hashes and counts.
pub fn estimate(scratch: &Path, progress: &ProgressBar) -> Result<Estimate> {
    let home = Home::at(scratch);
    let root = real_path(scratch)?.join("project");
    std::fs::create_dir_all(root.join(WOLF_DIR)).context("cannot make a scratch folder")?;
    let services = Services::new(home.clone(), Store::open(&home)?);

    std::thread::scope(|scope| {
        let mut feeds = Vec::new();
        let mut lanes = Vec::new();
        for (number, config) in configurations().enumerate() {
            let (services, root) = (&services, &root);
            lanes.push(consume(scope, &mut feeds, move |batches| {
                let mut lane = Lane::new(format!("lane {number}"), services, root, config);
                batches.for_each(|batch| lane.take(&batch));
                lane.counts
            }));
        }
        let outlines = consume(scope, &mut feeds, |batches| {
            let mut outlines = Outlines::default();
            batches.for_each(|batch| outlines.take(&batch));
            outlines.kept_out
        });

        let mut estimate = feed(feeds, progress);
        let lanes: Vec<_> = lanes.into_iter().map(outcome_of).collect::<Result<_>>()?;
        sum_up(&mut estimate, &lanes, outcome_of(outlines)?);
        progress.finish_and_clear();
        Ok(estimate)
    })
}

/// The defaults, and then one for each of [`OPT_INS`].
fn configurations() -> impl Iterator<Item = Config> {
    let opted_in = OPT_INS.into_iter().map(|(family, mode, _)| {
        let mut config = Config::default();
        config.bash.governor.families.insert(family.key().to_owned(), mode);
        config
    });
    std::iter::once(Config::default()).chain(opted_in)
}

fn consume<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    feeds: &mut Vec<SyncSender<Arc<Batch>>>,
    work: impl FnOnce(mpsc::IntoIter<Arc<Batch>>) -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    let (feed, batches) = mpsc::sync_channel(MOST_WAITING_BATCHES);
    feeds.push(feed);
    scope.spawn(move || work(batches.into_iter()))
}

fn outcome_of<T>(thread: ScopedJoinHandle<T>) -> Result<T> {
    thread
        .join()
        .map_err(|_| anyhow!("the replay failed on something in the logs"))
}

/// An estimate that says only which logs were read.
fn feed(feeds: Vec<SyncSender<Arc<Batch>>>, progress: &ProgressBar) -> Estimate {
    let logs = reading::call_logs();
    progress.set_length(logs.iter().map(|one| one.log.stamp.size as u64).sum());
    let mut estimate = Estimate {
        basis: "estimated".to_owned(),
        logs: logs.len(),
        ..Estimate::default()
    };
    let mut reading = Reading::default();
    for log in logs {
        let (path, bytes) = (log.log.path.clone(), log.log.stamp.size as u64);
        // A send fails only for a lane that has panicked, which its end reports.
        let outcome = reading.read(log, |batch| feeds.iter().for_each(|feed| _ = feed.send(batch.clone())));
        if let Err(error) = outcome
            && estimate.notes.len() < MOST_NAMED_FAILURES
        {
            estimate
                .notes
                .push(format!("{} cannot be read: {error}.", path.display()));
        }
        progress.inc(bytes);
    }
    if reading.damaged_lines > 0 {
        let lines = text::counted(reading.damaged_lines as i64, "line");
        estimate
            .notes
            .push(format!("Skipped {lines} in the logs: damaged, or over 16 MiB."));
    }
    estimate
}

fn tokens(characters: i64) -> i64 {
    (characters as f64 / CHARS_PER_CODE_TOKEN).round() as i64
}

fn takes_replacements(agent: &str) -> bool {
    agent_named(agent).is_some_and(|agent| agent.profile().abilities.replaces_output)
}

/// The counts of the agents for which they would have come true.
fn replaceable<'a>(lane: &'a BTreeMap<&str, Counts>) -> impl Iterator<Item = &'a Counts> {
    lane.iter()
        .filter(|(agent, _)| takes_replacements(agent))
        .map(|(_, counts)| counts)
}

fn sum_up(estimate: &mut Estimate, lanes: &[BTreeMap<&str, Counts>], in_outlines: i64) {
    let defaults = &lanes[0];
    for (&agent, counts) in defaults {
        let takes_replacements = takes_replacements(agent);
        let figures = AgentFigures {
            agent: agent.to_owned(),
            takes_replacements,
            results: counts.results,
            tokens: tokens(counts.characters),
            kept_out: if takes_replacements {
                tokens(counts.kept_out())
            } else {
                0
            },
            kept_out_if_replaceable: tokens(counts.kept_out()),
        };
        estimate.results += figures.results;
        estimate.tokens += figures.tokens;
        estimate.kept_out += figures.kept_out;
        estimate.kept_out_if_replaceable += figures.kept_out_if_replaceable;
        estimate.agents.push(figures);
    }
    estimate.kinds = kinds(defaults);
    estimate.settings = settings(lanes, in_outlines);
}

fn kinds(lane: &BTreeMap<&str, Counts>) -> Vec<KindFigures> {
    let mut sums = BTreeMap::<&str, KindCounts>::new();
    for (kind, counts) in replaceable(lane).flat_map(|counts| &counts.kinds) {
        let sum = sums.entry(kind).or_default();
        sum.results += counts.results;
        sum.kept_out += counts.kept_out;
    }
    let mut kinds = Vec::new();
    for (kind, sum) in sums {
        kinds.push(KindFigures {
            kind: kind.to_owned(),
            results: sum.results,
            kept_out: tokens(sum.kept_out),
        });
    }
    kinds.sort_by_key(|kind| Reverse(kind.kept_out));
    kinds
}

fn settings(lanes: &[BTreeMap<&str, Counts>], in_outlines: i64) -> Vec<SettingFigures> {
    let setting = |key: &str, value: &str, characters, is_upper_bound| SettingFigures {
        key: key.to_owned(),
        value: value.to_owned(),
        adds: tokens(characters),
        is_upper_bound,
    };
    let kept_out = |lane| replaceable(lane).map(Counts::kept_out).sum::<i64>();
    let mut settings = Vec::new();
    for ((family, _, value), lane) in OPT_INS.iter().zip(&lanes[1..]) {
        let key = format!("bash.governor.families.{}", family.key());
        settings.push(setting(&key, value, kept_out(lane) - kept_out(&lanes[0]), false));
    }
    let in_duplicates = replaceable(&lanes[0]).map(|counts| counts.in_duplicates).sum();
    settings.push(setting("reads.duplicate_mode", "deny", in_duplicates, true));
    settings.push(setting("reads.outline_first", "true", in_outlines, true));
    settings
}
