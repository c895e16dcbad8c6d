//! What depends on all files at once: resolved imports, importance and the root hash.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use foldhash::HashMap;

use super::writer::Writer;
use crate::anatomy::imports::Resolver;
use crate::anatomy::{pagerank, tree};
use crate::text;

/// A smaller change of importance is not worth rewriting a row for.
const NOTICEABLE: f64 = 0.02;

struct Node {
    id: i64,
    path: String,
    hash: String,
    imports: String,
    targets: Option<String>,
    importance: f64,
    tokens: i64,
}

/// `only` names the files whose imports may have changed; `None` means that any may have.
pub fn link(writer: &mut Writer, root: &Path, only: Option<&HashSet<i64>>) -> Result<()> {
    let nodes: Vec<Node> = (writer.index.db)
        .prepare("SELECT id, path, hash, imports, targets, ifnull(importance, 0), tokens FROM files LEFT JOIN graph ON file = id WHERE NOT hidden")?
        .query_map([], |row| {
            let (id, path, hash, imports, targets, importance, tokens) = row.try_into()?;
            Ok(Node { id, path, hash, imports, targets, importance, tokens })
        })?
        .collect::<Result<_, _>>()?;
    writer.state.files = nodes.len();
    writer.state.root_hash = root_hash(nodes.iter().map(|node| (node.path.as_str(), node.hash.as_str())));

    let paths: Vec<&str> = nodes.iter().map(|node| node.path.as_str()).collect();
    let resolver = Resolver::new(root, &paths);
    let position: HashMap<i64, usize> = nodes.iter().enumerate().map(|(at, node)| (node.id, at)).collect();
    let targets_of = |node: &Node| match node
        .targets
        .as_ref()
        .filter(|_| only.is_some_and(|only| !only.contains(&node.id)))
    {
        Some(stored) => serde_json::from_str::<Vec<i64>>(stored)
            .into_iter()
            .flatten()
            .filter_map(|id| position.get(&id).copied())
            .collect(),
        None => resolver.resolve(&node.path, &node.imports),
    };
    let targets: Vec<Vec<usize>> = nodes.iter().map(targets_of).collect();
    let ranks = pagerank::rank(&targets, &vec![1.0; nodes.len()]);
    for ((node, targets), &rank) in nodes.iter().zip(&targets).zip(&ranks) {
        let ids = serde_json::to_string(&targets.iter().map(|&at| nodes[at].id).collect::<Vec<_>>())?;
        if node.targets.as_ref() != Some(&ids) || (rank - node.importance).abs() > NOTICEABLE * rank {
            writer
                .begin()?
                .prepare_cached("INSERT OR REPLACE INTO graph VALUES (?, ?, ?)")?
                .execute((node.id, ids, rank))?;
        }
    }
    tree::store(
        writer.begin()?,
        nodes
            .iter()
            .zip(ranks)
            .map(|(node, rank)| (node.path.as_str(), node.tokens, rank)),
    )
}

pub fn root_hash<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut pairs: Vec<String> = files.map(|(path, hash)| format!("{path}:{hash}")).collect();
    pairs.sort_unstable();
    text::short_hash(pairs.join("\n"))
}
