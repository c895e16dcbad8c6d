//! An overview of the files that matter most, within a token budget.

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::index::Index;
use super::role::Role;
use super::{find, outline, pagerank};
use crate::text;

/// The share of PageRank's jumps that go to any file, when some files are seeds.
const BACKGROUND: f64 = 0.1;
const SYMBOLS_PER_FILE: usize = 4;
const FEWEST_TOKENS_PER_FILE: usize = 4;

#[derive(Serialize)]
pub struct Map {
    pub files: Vec<Mapped>,
    /// An estimate for `text`, never over the budget.
    pub tokens: i64,
    pub text: String,
}

#[derive(Serialize)]
pub struct Mapped {
    pub path: String,
    pub rank: f64,
    #[serde(skip)]
    text: String,
}

pub fn map(index: &Index, touched: &[String], focus: &str, budget: usize) -> Result<Map> {
    let focused = if focus.trim().is_empty() {
        Vec::new()
    } else {
        find::find(index, focus)?
    };
    let mut statement = index
        .db
        .prepare("SELECT id, path, targets FROM files JOIN graph ON file = id WHERE NOT hidden")?;
    let nodes: Vec<(i64, String, String)> = statement
        .query_map([], |row| row.try_into())?
        .collect::<Result<_, _>>()?;
    let position: HashMap<i64, usize> = nodes.iter().enumerate().map(|(at, node)| (node.0, at)).collect();
    let targets_of = |json: &str| {
        serde_json::from_str::<Vec<i64>>(json)
            .into_iter()
            .flatten()
            .filter_map(|id| position.get(&id).copied())
            .collect()
    };
    let targets: Vec<Vec<usize>> = nodes.iter().map(|node| targets_of(&node.2)).collect();

    let mut interest: HashMap<&str, f64> = touched
        .iter()
        .map(|path| (path.as_str(), 1.0 / touched.len() as f64))
        .collect();
    (1..)
        .zip(&focused)
        .for_each(|(place, hit)| *interest.entry(&hit.path).or_default() += 2.0 / f64::from(place * place));
    let seeds: Vec<f64> = nodes
        .iter()
        .map(|node| BACKGROUND / nodes.len() as f64 + interest.get(node.1.as_str()).unwrap_or(&0.0))
        .collect();
    let ranks = pagerank::rank(&targets, &seeds);
    let mut ranked: Vec<(f64, usize)> = (0..nodes.len())
        .map(|at| (ranks[at] * Role::of(&nodes[at].1).weight(), at))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| nodes[a.1].1.cmp(&nodes[b.1].1)));

    let mut files = Vec::new();
    for (rank, at) in ranked.into_iter().take(budget / FEWEST_TOKENS_PER_FILE) {
        let Some(entry) = index.entry_by_id(nodes[at].0)? else {
            continue;
        };
        let symbols = index.symbols(&entry)?;
        let main: Vec<String> = outline::largest(&symbols, SYMBOLS_PER_FILE)
            .into_iter()
            .map(outline::name_and_lines)
            .collect();
        let main = if main.is_empty() {
            String::new()
        } else {
            format!("  {}\n", main.join(", "))
        };
        files.push(Mapped {
            text: format!("{} ~{} {}\n{main}", entry.path, entry.tokens, entry.description),
            path: entry.path,
            rank,
        });
    }
    let render = |shown: usize| files[..shown].iter().map(|file| file.text.as_str()).collect::<String>();
    let fitting = (1..=files.len())
        .collect::<Vec<_>>()
        .partition_point(|&shown| text::tokens(&render(shown)) as usize <= budget);
    let text = render(fitting);
    files.truncate(fitting);
    Ok(Map {
        files,
        tokens: text::tokens(&text),
        text,
    })
}
