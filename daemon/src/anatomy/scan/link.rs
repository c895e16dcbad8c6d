//! What depends on all files at once: resolved imports, importance, the tree's sums and the root hash.
//!
//! No search needs these, so a scan may store its files and leave the linking to a later one.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;

use super::writer::Writer;
use crate::anatomy::imports::Resolver;
use crate::anatomy::index::{self, Index, State};
use crate::anatomy::pagerank::{self, Positions};
use crate::anatomy::tree;

/// A smaller change of importance is not worth rewriting a row for.
const NOTICEABLE: f64 = 0.02;
/// In the table `unlinked`, it stands for every file.
const ALL: i64 = 0;

/// The files whose imports may have come to mean something else.
pub enum Relink {
    All,
    Only(HashSet<i64>),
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

pub fn is_linked(index: &Index) -> Result<bool> {
    Ok(!index.db.prepare_cached("SELECT 1 FROM unlinked")?.exists([])?)
}

/// With the root hash of the files that the index holds now, even if they have yet to be linked.
pub fn exact_state(index: &Index) -> Result<State> {
    let _snapshot = index.db.unchecked_transaction()?;
    let mut state = index.state()?;
    if !is_linked(index)? {
        let mut select = index.db.prepare("SELECT path, hash FROM files WHERE NOT hidden")?;
        let rows = select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let files: Vec<(String, String)> = rows.collect::<Result<_, _>>()?;
        state.root_hash = index::root_hash(files.iter().map(|(path, hash)| (path.as_str(), hash.as_str())));
    }
    Ok(state)
}

/// Notes the files for the next [`link_if_due`].
pub fn mark(writer: &mut Writer, relink: Relink) -> Result<()> {
    let files = match relink {
        Relink::All => HashSet::from([ALL]),
        Relink::Only(files) => files,
    };
    for file in files {
        let mut insert = writer
            .begin()?
            .prepare_cached("INSERT OR IGNORE INTO unlinked VALUES (?)")?;
        insert.execute([file])?;
    }
    Ok(())
}

pub fn link_if_due(writer: &mut Writer, root: &Path) -> Result<()> {
    let unlinked = read_unlinked(&writer.index.db)?;
    if unlinked.is_empty() {
        return Ok(());
    }
    let relink = if unlinked.contains(&ALL) {
        Relink::All
    } else {
        Relink::Only(unlinked)
    };
    link(writer, root, relink)
}

fn read_unlinked(db: &Connection) -> Result<HashSet<i64>> {
    let mut select = db.prepare("SELECT file FROM unlinked")?;
    Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// In one transaction, so that it can be cancelled at any point.
fn link(writer: &mut Writer, root: &Path, relink: Relink) -> Result<()> {
    writer.begin()?.execute("DELETE FROM unlinked", [])?;
    let nodes = read_nodes(&writer.index.db)?;
    writer.state.files = nodes.len();
    writer.state.root_hash = index::root_hash(nodes.iter().map(|node| (node.path.as_str(), node.hash.as_str())));

    let targets = targets_of_each(&nodes, root, relink);
    let ranks = pagerank::rank(&targets, &vec![1.0; nodes.len()]);
    let mut sums = tree::Sums::default();
    for (position, node) in nodes.iter().enumerate() {
        let target_ids: Vec<i64> = targets[position].iter().map(|&target| nodes[target].id).collect();
        store_if_changed(&writer.index.db, node, &target_ids, ranks[position])?;
        sums.add_file(&node.path, node.tokens, ranks[position]);
    }
    sums.store(&writer.index.db)
}

/// In path order, so that nothing depends on the order in which files came into the index.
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
    let mut nodes: Vec<Node> = nodes.collect::<Result<_, _>>()?;
    nodes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(nodes)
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

fn store_if_changed(db: &Connection, node: &Node, target_ids: &[i64], importance: f64) -> Result<()> {
    let targets = serde_json::to_string(target_ids)?;
    let is_noticeably_different = (importance - node.importance).abs() > NOTICEABLE * importance;
    if node.targets.as_ref() != Some(&targets) || is_noticeably_different {
        let mut replace = db.prepare_cached("INSERT OR REPLACE INTO graph VALUES (?, ?, ?)")?;
        replace.execute((node.id, targets, importance))?;
    }
    Ok(())
}
