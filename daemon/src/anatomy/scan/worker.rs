//! The child's side of a scan.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use wolf_protocol::Home;

use super::analyse::{Analysis, analyse};
use super::sweep::{self, Suspect};
use super::walk::Scope;
use super::writer::{self, UNFINISHED, Writer};
use super::{Job, Message, Outcome, link};
use crate::anatomy::{export, imports, index};
use crate::project::Project;
use crate::store;

/// Someone may be waiting for a smaller job, so it keeps its priority.
const BACKGROUND_FROM_FILES: usize = 50;
/// Files that a thread takes at a time.
const CHUNK: usize = 16;
const STACK: usize = 16 << 20;

fn say(message: &Message) {
    let _ = serde_json::to_string(message).map(|line| writeln!(io::stdout(), "{line}"));
}

/// Takes a job from stdin and reports on stdout.
pub fn work(home: &Home) -> Result<()> {
    // SAFETY: this process has no other thread yet, and has not used tree-sitter.
    unsafe { crate::syntax::use_fast_allocator() };
    let job: Job = serde_json::from_str(&io::stdin().lines().next().transpose()?.unwrap_or_default())?;
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(1);
    });
    let scan_or_rebuild = || {
        let project = Project::open(&job.root)?;
        let path = index::path(home, &project);
        anyhow::ensure!(home.dir().exists(), "{} is gone", home.dir().display());
        let _lock = writer::lock(&path)?;
        match scan(&path, &project, &job) {
            Err(error) if store::is_corruption(&error) => {
                store::set_aside(&path, "corrupt")?;
                scan(&path, &project, &job)
            }
            outcome => outcome,
        }
    };
    say(&Message::Done(scan_or_rebuild().map_err(|error| format!("{error:#}"))));
    Ok(())
}

fn scan(path: &Path, project: &Project, job: &Job) -> Result<Outcome> {
    let mut writer = Writer::open(path)?;
    let was_interrupted = writer.state.partial.as_deref() == Some(UNFINISHED);
    let scope = Scope::new(job.only.as_deref().filter(|_| writer.state.partial.is_none()));
    let by_hand = export::hand_descriptions(project);
    let keeps_description = |path: &str, known: &sweep::Known| {
        by_hand
            .as_ref()
            .is_none_or(|by_hand| by_hand.get(path) == known.hand_description.as_ref())
    };
    let mut sweep = sweep::sweep(&writer.index.db, project, &scope, keeps_description)?;
    if sweep.suspects.len() >= BACKGROUND_FROM_FILES {
        writer.state.partial = Some(UNFINISHED.to_owned());
        writer.commit()?;
        crate::platform::lower_priority();
    }
    // Waiting out the clock tick makes each stamp proof of the content that is read after it.
    if sweep.suspects.iter().any(|file| !file.stamp.is_settled()) {
        std::thread::sleep(crate::project::watched::CLOCK_TICK);
    }

    let mut outcome = Outcome {
        removed: sweep.gone.len(),
        kept: sweep.unreached,
        ..Outcome::default()
    };
    let mut relinks_all = was_interrupted || !sweep.gone.is_empty();
    let mut updated = HashSet::new();
    analyse_all(project, job, &sweep.suspects, by_hand.as_ref(), |file, analysis| {
        match analysis {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(_) => sweep.unreadable.push(file.path.clone()),
            Ok(None) => drop(writer.store(file, None)?),
            Ok(Some(analysis)) => {
                relinks_all |= file.known.is_none() || imports::is_manifest(&file.path);
                updated.insert(writer.store(file, Some(&analysis))?);
            }
        }
        Ok(())
    })?;
    sweep.gone.iter().try_for_each(|(_, id)| writer.remove(*id))?;
    outcome.folders_changed = writer.store_folders(&scope, sweep.folders)?;
    if relinks_all || !updated.is_empty() {
        link::link(&mut writer, &project.root, Some(&updated).filter(|_| !relinks_all))?;
    }
    writer.state.partial = sweep::unreadable_reason(&sweep.unreadable);
    writer.commit()?;
    let is_indexed = |path: &String| {
        writer.index.entry(path).is_ok_and(|entry| entry.is_some()) || !project.root.join(path).exists()
    };
    if job.export || job.export_for.iter().any(is_indexed) && !project.is_mid_operation() {
        outcome.export_problem = export::write(&writer.index, project, jiff::Timestamp::now())
            .err()
            .map(|error| format!("{error:#}"));
    }
    Ok(Outcome {
        index: writer.state,
        updated: updated.len(),
        ..outcome
    })
}

/// Analyses on every core, and hands each result to `store` on this thread.
fn analyse_all(
    project: &Project,
    job: &Job,
    files: &[Suspect],
    by_hand: Option<&BTreeMap<String, String>>,
    mut store: impl FnMut(&Suspect, io::Result<Option<Analysis>>) -> Result<()>,
) -> Result<()> {
    let progress = if job.shows_progress {
        ProgressBar::new(files.len() as u64)
    } else {
        ProgressBar::hidden()
    };
    progress.set_style(ProgressStyle::with_template("Indexing {wide_bar} {pos}/{len}")?);
    let chunks: Vec<&[Suspect]> = files.chunks(CHUNK).collect();
    let threads = if job.careful {
        1
    } else {
        std::thread::available_parallelism()?.get().min(chunks.len())
    };
    let analyse_one = |file: &Suspect| {
        if job.careful {
            say(&Message::Parsing(file.path.clone()));
        }
        let known = || file.known.as_ref()?.hand_description.as_ref();
        analyse(
            &project.root,
            file,
            by_hand.map_or_else(known, |by_hand| by_hand.get(&file.path)),
            job.crashers.contains(&file.path),
        )
    };
    let next = AtomicUsize::new(0);
    std::thread::scope(|threads_scope| {
        let (sender, results) = mpsc::sync_channel(8 * threads);
        for sender in vec![sender; threads] {
            std::thread::Builder::new()
                .stack_size(STACK)
                .spawn_scoped(threads_scope, || {
                    let sender = sender;
                    while let Some(chunk) = chunks.get(next.fetch_add(1, Ordering::Relaxed))
                        && sender
                            .send(chunk.iter().map(|file| (file, analyse_one(file))).collect::<Vec<_>>())
                            .is_ok()
                    {}
                })?;
        }
        for (file, analysis) in results.into_iter().flatten() {
            store(file, analysis)?;
            progress.inc(1);
        }
        progress.finish_and_clear();
        Ok(())
    })
}
