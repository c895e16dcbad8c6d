//! What a conversation holds before its first prompt: the system prompt, tools, instructions and skills.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::Connection;

use super::query::{Filter, Slice};

/// A conversation that was never smaller has been given a long prompt, or another session's history.
pub(super) const LARGEST_OPENING: i64 = 100_000;

/// The contexts with which a project's conversations usually open, whatever the dates.
#[derive(Default)]
pub struct UsualOpenings {
    /// By agent and project: the median of main conversations, and of subagents'.
    medians: HashMap<String, HashMap<String, [i64; 2]>>,
}

impl UsualOpenings {
    pub fn of(db: &Connection, filter: &Filter) -> Result<Self> {
        let mut select = db.prepare(&format!(
            "SELECT agent, iif(project = '', root, project), subagent != '', opening FROM threads
             WHERE {} AND opening BETWEEN 1 AND {LARGEST_OPENING}",
            filter.threads()
        ))?;
        let mut openings = HashMap::<(String, String, bool), Vec<i64>>::default();
        for row in select.query_map(filter.parameters(), |row| row.try_into())? {
            let (agent, project, is_subagent, opening) = row?;
            openings.entry((agent, project, is_subagent)).or_default().push(opening);
        }
        let mut usual = Self::default();
        for ((agent, project, is_subagent), mut sizes) in openings {
            sizes.sort_unstable();
            let medians = usual.medians.entry(agent).or_default().entry(project).or_default();
            medians[usize::from(is_subagent)] = sizes[(sizes.len() - 1) / 2];
        }
        Ok(usual)
    }

    /// What each request of the slice carried from before the first prompt. What a conversation opens with
    /// beyond the usual is taken to be its prompt.
    pub fn carried_by(&self, slice: &Slice) -> i64 {
        let project = if slice.project.is_empty() {
            slice.root
        } else {
            slice.project
        };
        let medians = self.medians.get(slice.agent).and_then(|projects| projects.get(project));
        let usual = medians.map_or(0, |medians| medians[usize::from(!slice.subagent.is_empty())]);
        slice.opening.min(usual)
    }
}
