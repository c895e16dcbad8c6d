//! The steps of one scan.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use wolf_protocol::Home;

use super::analyse::{Reading, analyse};
use super::job::{Job, Message, Outcome};
use super::left_out::LeftOut;
use super::lenders::{self, Lenders};
use super::link::{self, Relink};
use super::patterns::Patterns;
use super::reason::Reason;
use super::sweep::{self, Known, Suspect};
use super::walk::Scope;
use super::writer::Writer;
use super::{parallel, seed};
use crate::anatomy::index::{self, Index};
use crate::anatomy::{export, imports};
use crate::platform;
use crate::project::Project;

/// Someone may be waiting for a smaller job, so it keeps its priority.
const BACKGROUND_FROM_FILES: usize = 50;
/// Linking so few takes less time than starting another scan for it.
pub const MOST_FILES_ALWAYS_LINKED: usize = 1000;
const LARGE_FILE: i64 = 32 << 10;

/// By path. `None` while the anatomy files cannot be read, when those in the index stay.
struct HandDescriptions(Option<BTreeMap<String, String>>);

impl HandDescriptions {
    fn of<'a>(&'a self, path: &str, known: Option<&'a Known>) -> Option<&'a str> {
        match &self.0 {
            Some(written) => written.get(path).map(String::as_str),
            None => known.filter(|known| !known.is_borrowed())?.hand_description.as_deref(),
        }
    }
}

/// What reading the suspects came to.
#[derive(Default)]
struct Stored {
    /// The ids of the files whose content was new to the index.
    updated: HashSet<i64>,
    /// How many are as the worktree that they were borrowed from has them.
    confirmed: usize,
    /// A new file or a changed manifest may change what any import means.
    affects_all_imports: bool,
    unreadable: Vec<String>,
}

impl Stored {
    fn take_in(&mut self, writer: &mut Writer, file: &Suspect, reading: io::Result<Reading>) -> Result<()> {
        let borrowed = file.known.as_ref().filter(|known| known.is_borrowed());
        match reading {
            Ok(Reading::SameContent) => {
                writer.store_stamp(file)?;
                self.confirmed += usize::from(borrowed.is_some());
            }
            Ok(Reading::New(analysis)) => {
                self.updated.insert(writer.store_analysis(file, &analysis)?);
                let was_hidden = file.known.as_ref().map(|known| known.is_hidden);
                let comes_or_goes = was_hidden != Some(analysis.hidden.is_some());
                self.affects_all_imports |= comes_or_goes || imports::is_manifest(&file.path);
            }
            Err(error) => {
                // Otherwise it has gone since the walk, which the next scan will see.
                if error.kind() != ErrorKind::NotFound {
                    tracing::warn!("cannot read {}: {error}", file.path);
                    self.unreadable.push(file.path.clone());
                }
                if let Some(known) = borrowed {
                    writer.remove(known)?;
                }
            }
        }
        Ok(())
    }
}

/// Brings the worktree's index up to date. The caller holds its lock.
pub fn update(home: &Home, project: &Project, job: &Job) -> Result<Outcome> {
    let path = index::path(home, project);
    let siblings = lenders::siblings(home, project);
    seed::seed(&path, &siblings);
    let own_index = path.exists().then_some(&path);
    let mut writer = Writer::open(&path, &project.root)?;
    let was_interrupted = writer.is_unfinished();
    let scope = scope_of(job, &writer)?;
    let by_hand = HandDescriptions(export::hand_descriptions(project));
    let is_unchanged = |path: &str, known: &Known| by_hand.of(path, Some(known)) == known.hand_description.as_deref();
    let mut sweep = sweep::sweep(&writer.index.db, project, &scope, is_unchanged)?;
    if sweep.suspects.len() >= BACKGROUND_FROM_FILES {
        writer.commit_as_unfinished()?;
        platform::lower_priority();
    }
    let mut stored = Stored::default();
    if !sweep.suspects.is_empty() {
        // Their memory is given back before the linking needs its own.
        let mut suspects = sweep.suspects;
        // One of these taken last would keep a single thread busy while the others idle.
        suspects.sort_by_key(|file| file.stamp.size < LARGE_FILE);
        let lenders = Lenders::new(own_index.into_iter().chain(&siblings), &sweep.gone);
        stored = store_suspects(&mut writer, &suspects, &project.root, job, &by_hand, &lenders)?;
    }
    for gone in &sweep.gone {
        writer.remove(&gone.known)?;
    }
    let folders_changed = writer.store_folders(&scope, sweep.folders)?;
    let updated = stored.updated.len() + stored.confirmed;
    if was_interrupted || stored.affects_all_imports || !sweep.gone.is_empty() {
        link::mark(&mut writer, Relink::All)?;
    } else {
        link::mark(&mut writer, Relink::Only(stored.updated))?;
    }
    if was_interrupted || !job.may_defer_linking || writer.state.files <= MOST_FILES_ALWAYS_LINKED {
        link::link_if_due(&mut writer, &project.root)?;
    }
    sweep.unreadable.extend(stored.unreadable);
    writer.state.partial = sweep::unreadable_reason(&sweep.unreadable);
    let unreadable = sweep.unreadable.into_iter().map(|path| (path, Reason::Unreadable));
    writer.store_left_out(&scope, sweep.left_out.into_iter().chain(unreadable))?;
    writer.commit()?;

    let mut outcome = Outcome {
        export_problem: export_if_due(&writer.index, project, job)
            .err()
            .map(|error| format!("{error:#}")),
        deferred_linking: !link::is_linked(&writer.index)?,
        index: writer.state,
        updated,
        removed: sweep.gone.iter().filter(|gone| !gone.known.is_borrowed()).count(),
        kept: sweep.unreached,
        folders_changed,
        ..Outcome::default()
    };
    if job.names_left_out {
        name_left_out(&mut outcome, &writer.index, project)?;
    }
    Ok(outcome)
}

fn scope_of(job: &Job, writer: &Writer) -> Result<Scope> {
    // A partial index may lack any file.
    let is_whole = writer.state.partial.is_none();
    match &job.only {
        Some(targets) if is_whole => Ok(Scope::only(&writer.with_left_out_folders(targets)?)),
        _ => Ok(Scope::whole()),
    }
}

fn name_left_out(outcome: &mut Outcome, index: &Index, project: &Project) -> Result<()> {
    let patterns = Patterns::of(project);
    let note = patterns.note(index);
    outcome.pattern_notes = patterns.problems.into_iter().chain(note).collect();
    outcome.left_out = LeftOut::of(index)?;
    Ok(())
}

fn store_suspects(
    writer: &mut Writer,
    suspects: &[Suspect],
    root: &Path,
    job: &Job,
    by_hand: &HandDescriptions,
    lenders: &Lenders,
) -> Result<Stored> {
    let read = |file: &Suspect| {
        if job.careful {
            Message::Parsing(file.path.clone()).send();
        }
        let crashes_parser = job.crashers.contains(&file.path);
        let hand_description = by_hand.of(&file.path, file.known.as_ref());
        once_settled(root, file, || {
            analyse(root, file, hand_description, crashes_parser, lenders)
        })
    };
    let threads = if job.careful {
        1
    } else {
        std::thread::available_parallelism()?.get()
    };
    let progress = progress_bar(job, suspects.len())?;
    let mut stored = Stored::default();
    parallel::for_each(suspects, threads, read, |file, reading| {
        stored.take_in(writer, file, reading)?;
        progress.inc(1);
        Ok(())
    })?;
    progress.finish_and_clear();
    Ok(stored)
}

/// A stamp is proof only of the content that a file has a clock tick later. That wait is spent on the work, which
/// is done again if the content turns out to have changed.
fn once_settled(root: &Path, file: &Suspect, read: impl Fn() -> io::Result<Reading>) -> io::Result<Reading> {
    if file.stamp.is_settled() {
        return read();
    }
    let reading = read()?;
    std::thread::sleep(file.stamp.unsettled_for());
    let hash = match &reading {
        Reading::New(analysis) => Some(&analysis.hash),
        Reading::SameContent => file.known.as_ref().map(|known| &known.hash),
    };
    if hash.is_some_and(|hash| index::has_hash(&root.join(&file.path), hash)) {
        return Ok(reading);
    }
    read()
}

fn progress_bar(job: &Job, files: usize) -> Result<ProgressBar> {
    if !job.shows_progress {
        return Ok(ProgressBar::hidden());
    }
    let style = ProgressStyle::with_template("Indexing {wide_bar} {pos}/{len}")?;
    Ok(ProgressBar::new(files as u64).with_style(style))
}

fn export_if_due(index: &Index, project: &Project, job: &Job) -> Result<()> {
    if project.is_guest() {
        return Ok(());
    }
    let now = jiff::Timestamp::now();
    if job.export {
        export::write(index, project, now)
    } else {
        export::write_after_turn(index, project, &job.export_for, now)
    }
}
