//! An overview of the files that matter most, within a token budget.

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::index::{Entry, Index, Symbol};
use super::pagerank::{self, Positions};
use super::role::Role;
use super::{find, outline};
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

/// A file of the import graph.
struct Node {
    id: i64,
    path: String,
    /// As stored.
    targets: String,
}

struct Ranked {
    node: Node,
    rank: f64,
}

pub fn map(index: &Index, touched: &[String], focus: &str, budget: usize) -> Result<Map> {
    let interest = interest_by_path(index, touched, focus)?;
    let ranked = best_first(read_graph(index)?, &interest);
    let mut files = Vec::new();
    for Ranked { node, rank } in ranked.into_iter().take(budget / FEWEST_TOKENS_PER_FILE) {
        if let Some(entry) = index.entry_by_id(node.id)? {
            let text = lines_about(&entry, &index.symbols(&entry)?);
            files.push(Mapped {
                path: entry.path,
                rank,
                text,
            });
        }
    }
    files.truncate(how_many_fit(&files, budget));
    let text = text_of(&files);
    Ok(Map {
        files,
        tokens: text::tokens(&text),
        text,
    })
}

/// The touched files share a weight of 1. What the focus finds gets more, falling steeply with its place.
fn interest_by_path(index: &Index, touched: &[String], focus: &str) -> Result<HashMap<String, f64>> {
    let mut interest = HashMap::default();
    for path in touched {
        interest.insert(path.clone(), 1.0 / touched.len() as f64);
    }
    if !focus.trim().is_empty() {
        for (path, place) in find::paths(index, focus)?.into_iter().zip(1..) {
            *interest.entry(path).or_default() += 2.0 / f64::from(place * place);
        }
    }
    Ok(interest)
}

fn read_graph(index: &Index) -> Result<Vec<Node>> {
    let mut select = index
        .db
        .prepare("SELECT id, path, targets FROM files JOIN graph ON file = id WHERE NOT hidden")?;
    let nodes = select.query_map([], |row| {
        Ok(Node {
            id: row.get(0)?,
            path: row.get(1)?,
            targets: row.get(2)?,
        })
    })?;
    Ok(nodes.collect::<Result<_, _>>()?)
}

fn best_first(nodes: Vec<Node>, interest: &HashMap<String, f64>) -> Vec<Ranked> {
    let positions = Positions::of(nodes.iter().map(|node| node.id));
    let targets: Vec<Vec<usize>> = nodes.iter().map(|node| positions.of_targets(&node.targets)).collect();
    let background = BACKGROUND / nodes.len() as f64;
    let seeds: Vec<f64> = nodes
        .iter()
        .map(|node| background + interest.get(&node.path).unwrap_or(&0.0))
        .collect();

    let mut ranked = Vec::with_capacity(nodes.len());
    for (node, rank) in nodes.into_iter().zip(pagerank::rank(&targets, &seeds)) {
        let rank = rank * Role::of(&node.path).weight();
        ranked.push(Ranked { node, rank });
    }
    ranked.sort_by(|a, b| b.rank.total_cmp(&a.rank).then_with(|| a.node.path.cmp(&b.node.path)));
    ranked
}

fn lines_about(entry: &Entry, symbols: &[Symbol]) -> String {
    let mut text = format!("{} ~{} {}\n", entry.path, entry.tokens, entry.description);
    let largest = outline::largest(symbols, SYMBOLS_PER_FILE);
    if !largest.is_empty() {
        let listed: Vec<String> = largest.into_iter().map(outline::name_and_lines).collect();
        text += &format!("  {}\n", listed.join(", "));
    }
    text
}

fn how_many_fit(files: &[Mapped], budget: usize) -> usize {
    let amounts: Vec<usize> = (1..=files.len()).collect();
    amounts.partition_point(|&amount| text::tokens(&text_of(&files[..amount])) as usize <= budget)
}

fn text_of(files: &[Mapped]) -> String {
    files.iter().map(|file| file.text.as_str()).collect()
}
