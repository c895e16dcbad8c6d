//! What depends on all files at once: resolved imports, importance and the root hash.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;

use super::writer::Writer;
use crate::anatomy::imports::Resolver;
use crate::anatomy::pagerank::{self, Positions};
use crate::anatomy::{index, tree};

/// A smaller change of importance is not worth rewriting a row for.
const NOTICEABLE: f64 = 0.02;

/// The files whose imports may have come to mean something else.
pub enum Relink<'a> {
    All,
    Only(&'a HashSet<i64>),
}

struct Node {
    id: i64,
    path: String,
    hash: String,
    tokens: i64,
    /// As written, one a line.
    imports: String,
    /// As the last scan stored them.
    targets: Option<String>,
    importance: f64,
}

pub fn link(writer: &mut Writer, root: &Path, relink: Relink) -> Result<()> {
    let nodes = read_nodes(&writer.index.db)?;
    writer.state.files = nodes.len();
    writer.state.root_hash = index::root_hash(nodes.iter().map(|node| (node.path.as_str(), node.hash.as_str())));

    let targets = targets_of_each(&nodes, root, relink);
    let ranks = pagerank::rank(&targets, &vec![1.0; nodes.len()]);
    let mut sums = tree::Sums::default();
    for (position, node) in nodes.iter().enumerate() {
        let target_ids: Vec<i64> = targets[position].iter().map(|&target| nodes[target].id).collect();
        store_if_changed(writer, node, &target_ids, ranks[position])?;
        sums.add_file(&node.path, node.tokens, ranks[position]);
    }
    sums.store(writer.begin()?)
}

fn read_nodes(db: &Connection) -> Result<Vec<Node>> {
    let mut select = db.prepare(
        "SELECT id, path, hash, tokens, imports, targets, ifnull(importance, 0)
         FROM files LEFT JOIN graph ON file = id
         WHERE NOT hidden",
    )?;
    let nodes = select.query_map([], |row| {
        Ok(Node {
            id: row.get(0)?,
            path: row.get(1)?,
            hash: row.get(2)?,
            tokens: row.get(3)?,
            imports: row.get(4)?,
            targets: row.get(5)?,
            importance: row.get(6)?,
        })
    })?;
    Ok(nodes.collect::<Result<_, _>>()?)
}

/// The files that each node imports, by their positions in `nodes`.
fn targets_of_each(nodes: &[Node], root: &Path, relink: Relink) -> Vec<Vec<usize>> {
    let paths: Vec<&str> = nodes.iter().map(|node| node.path.as_str()).collect();
    let resolver = Resolver::new(root, &paths);
    let positions = Positions::of(nodes.iter().map(|node| node.id));
    let targets_of = |node: &Node| match (&relink, &node.targets) {
        (Relink::Only(changed), Some(stored)) if !changed.contains(&node.id) => positions.of_targets(stored),
        _ => resolver.resolve(&node.path, &node.imports),
    };
    nodes.iter().map(targets_of).collect()
}

fn store_if_changed(writer: &mut Writer, node: &Node, target_ids: &[i64], importance: f64) -> Result<()> {
    let targets = serde_json::to_string(target_ids)?;
    let is_noticeably_different = (importance - node.importance).abs() > NOTICEABLE * importance;
    if node.targets.as_ref() != Some(&targets) || is_noticeably_different {
        let mut replace = writer
            .begin()?
            .prepare_cached("INSERT OR REPLACE INTO graph VALUES (?, ?, ?)")?;
        replace.execute((node.id, targets, importance))?;
    }
    Ok(())
}
