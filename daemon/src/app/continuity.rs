//! What a context is told at its start, after a compaction and now and then; and what a session leaves behind.

use std::sync::LazyLock;

use jiff::ZonedDateTime;
use wolf_protocol::launch;

use super::turn::{NOTE_BYTES, Turn};
use crate::handover::arrivals;
use crate::harness::event::Start;
use crate::memory::native::Native;
use crate::memory::{instructions, journal, rules, sessions, status};
use crate::receipts::Operation;
use crate::text;

const MOST_TOP_RULES: usize = 5;
const FILES_IN_FLIGHT: usize = 12;

static POINTER: LazyLock<String> = LazyLock::new(|| {
    let beside = launch::bin_dir()
        .ok()
        .filter(|_| !launch::is_on_path("wolfctl"))
        .map(|dir| launch::binary(&dir, "wolfctl").to_string_lossy().into_owned());
    let program = beside
        .and_then(|path| Some(shlex::try_quote(&path).ok()?.into_owned()))
        .unwrap_or_else(|| "wolfctl".to_owned());
    format!("wolfd: `{program} find NAME-OR-TASK` gives the file and lines to read.")
});

/// A heading and as many whole lines as fit in `room`, which shrinks by them. Empty without any.
fn section(heading: &str, lines: impl IntoIterator<Item = String>, room: &mut usize) -> String {
    let lines: Vec<String> = text::fitting(lines.into_iter(), room.saturating_sub(heading.len() + 1)).collect();
    let text = if lines.is_empty() {
        String::new()
    } else {
        format!("{heading}\n{}", lines.join("\n"))
    };
    *room = room.saturating_sub(text.len() + 1);
    text
}

impl Turn<'_> {
    fn in_flight(&self) -> Vec<String> {
        self.context.lock().in_flight.keys().cloned().collect()
    }

    fn top_rules(&self, bytes: usize) -> String {
        let (book, review, touched) = (self.worktree.rules.get(), self.review(), self.in_flight());
        let approvals = review.is_strict.then(|| review.approvals().unwrap_or_default());
        let hits = rules::hits(&self.engine.store.read(), &self.project.id).unwrap_or_default();
        let ranked = book
            .value
            .ranked(&touched[touched.len().saturating_sub(FILES_IN_FLIGHT)..], &hits)
            .into_iter();
        rules::digest(
            ranked.filter(|rule| {
                approvals
                    .as_ref()
                    .is_none_or(|approved| approved.contains_key(&rule.entry.hash))
            }),
            MOST_TOP_RULES,
            bytes,
        )
    }

    /// The bytes that this agent may be given at a start.
    fn room(&self) -> usize {
        let context = &self.config.context;
        let tokens = *context
            .budgets
            .get(self.event.agent.name)
            .unwrap_or(&context.session_digest_budget_tokens);
        ((tokens as f64 * text::CHARS_PER_CODE_TOKEN) as usize).min(NOTE_BYTES - 1)
    }

    pub(super) fn start_session(&mut self, start: Start) {
        self.worktree.index.check_surroundings();
        self.worktree.fixes(self.engine);
        self.update_session(|session, _| session.has_ended = false);
        self.engine.drain_inbox(self.project);
        let worktree = self.worktree.clone();
        self.engine.chores.add(move || {
            worktree.self_test();
            Ok(())
        });
        self.sync_native_memory();
        if start != Start::Continued {
            self.context.lock().forget();
        }
        self.hand_over(start == Start::Fresh);
        if start == Start::Continued {
            return;
        }
        let mut room = self.room();
        let pointer: String = text::fitting([POINTER.clone()].into_iter(), room).collect();
        room = room.saturating_sub(pointer.len() + 1);
        let rules = self.top_rules(room / 2);
        room = room.saturating_sub(rules.len() + 1);
        let (source, parts) = match start {
            Start::Compacted => ("restore", self.restored(&mut room)),
            _ if self.review().is_strict => ("start", Vec::new()),
            _ => (
                "start",
                vec![section(
                    &format!("wolfd: the next step, quoted from {}:", status::FILE),
                    status::next_step(self.project),
                    &mut room,
                )],
            ),
        };
        let restored = (start == Start::Compacted)
            .then(|| parts.concat())
            .filter(|text| !text.is_empty());
        let parts: Vec<String> = parts
            .into_iter()
            .chain([rules, pointer])
            .filter(|part| !part.is_empty())
            .collect();
        self.note(source, parts.join("\n"));
        if let Some(restored) = restored {
            self.with_last_note(self.recorder(Operation::ContextRestored, &[&self.event.session, &restored]));
        }
    }

    pub(super) fn before_compaction(&mut self) {
        self.context.lock().forget();
        let facts = self.update_session(|session, _| session.checkpoint.lines());
        if let Some(receipt) = self
            .receipt(Operation::CheckpointSaved, &[&self.event.session, &facts.concat()])
            .filter(|_| !facts.is_empty())
        {
            let (receipts, project) = (self.engine.receipts.clone(), self.project.id.clone());
            self.engine
                .store
                .writer
                .queue_then(sessions::write(self.project, &self.session()), move || {
                    receipts.record(&project, receipt)
                });
        }
        if !self.event.agent.restarts_after_compaction {
            self.start_session(Start::Compacted);
            self.context.lock().is_summarising = true;
        }
    }

    /// Gives this session the packet that waits for it. `is_new` also takes one meant for the agent's next session.
    pub(super) fn hand_over(&mut self, is_new: bool) {
        let event = self.event;
        let waiting = (self.is_heard && event.subagent.is_empty())
            .then(|| {
                arrivals::waiting(
                    &self.engine.store.read(),
                    self.project,
                    event.agent.name,
                    &event.session,
                    is_new,
                    event.at,
                )
                .ok()?
            })
            .flatten();
        let Some((arrival, claim)) =
            waiting.and_then(|arrival| self.worktree.arrivals.claim(&arrival).map(|claim| (arrival, claim)))
        else {
            return;
        };
        self.note("handover", arrival.text.clone());
        let (worktree, session, record) = (
            self.worktree.clone(),
            self.session(),
            self.recorder(Operation::ContextRestored, &[&arrival.packet, &event.session]),
        );
        self.with_last_note(move |engine| {
            session.lock().checkpoint.state(&arrival.task);
            arrival
                .files_modified
                .iter()
                .for_each(|path| session.lock().checkpoint.on_edit(path));
            sessions::save(&engine.store, &worktree.project, &session);
            arrivals::delivered(&engine.store, &worktree.project, arrival, claim);
            record(engine);
        });
    }

    fn restored(&self, room: &mut usize) -> Vec<String> {
        // A subagent has a task of its own.
        let facts = if self.event.subagent.is_empty() {
            self.session().lock().checkpoint.lines()
        } else {
            Vec::new()
        };
        let dropped = instructions::dropped(self.project, &self.event.agent.instructions, &self.in_flight());
        let mut share = if dropped.is_empty() { *room } else { *room / 2 };
        let mut parts = vec![section(
            "wolfd: this session's checkpoint, from before the compaction:",
            facts,
            &mut share,
        )];
        *room = room.saturating_sub(parts[0].len() + 1);
        for (name, body) in dropped {
            let whole = section(&format!("wolfd: {name} applies to files in flight:"), [body], room);
            let named = || {
                text::fitting(
                    [format!(
                        "wolfd: {name} applies to files in flight, and is too long to repeat here."
                    )]
                    .into_iter(),
                    *room,
                )
                .collect()
            };
            parts.push(if whole.is_empty() { named() } else { whole.clone() });
            *room = room.saturating_sub(if whole.is_empty() {
                parts[parts.len() - 1].len() + 1
            } else {
                0
            });
        }
        parts
    }

    pub(super) fn start_subagent(&mut self) {
        self.note_once("top-rules".to_owned(), "start", self.top_rules(self.room()));
    }

    /// Counts a batch of tool calls, or one call where the agent reports no batches.
    pub(super) fn count_step(&mut self) {
        let steps = {
            let mut context = self.context.lock();
            context.steps += 1;
            context.steps
        };
        let settings = &self.config.context;
        if steps.checked_rem(settings.reinjection_interval) == Some(0) {
            self.note(
                "cadence",
                self.top_rules(settings.reinjection_max_bytes.min(NOTE_BYTES - 1)),
            );
        }
    }

    pub(super) fn end_turn(&mut self, is_last: bool) {
        self.worktree.index.end_turn();
        self.engine
            .has_new_usage
            .store(true, std::sync::atomic::Ordering::Relaxed);
        self.engine.drain_inbox(self.project);
        let has_rows = self.update_session(|session, at| {
            if is_last {
                session.has_ended = true;
                session.log_end(at);
            }
            !session.unwritten.is_empty()
        });
        if has_rows {
            let (project, session, store) = (self.project.clone(), self.session(), self.engine.store.clone());
            self.engine
                .chores
                .add(move || journal::flush(&project, &session).map(|()| sessions::save(&store, &project, &session)));
        }
        if let Some(evidence) = self.worktree.index.take_kept() {
            self.recorder(Operation::MapPreserved, &[&evidence])(self.engine);
        }
        if is_last {
            self.sync_native_memory()
        } else {
            self.queue_reminder()
        }
    }

    fn sync_native_memory(&self) {
        let Some(folder) = self.event.native_memory.clone() else {
            return;
        };
        let (home, project, settings) = (
            self.engine.home.clone(),
            self.project.clone(),
            self.engine.settings.get(),
        );
        self.engine.chores.add(move || {
            Native {
                home: &home,
                project: &project,
                folder: &folder,
            }
            .sync(&settings, ZonedDateTime::now().date())
            .map(drop)
        });
    }
}
