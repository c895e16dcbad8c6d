//! The files that import a file. The stored graph may be behind an edit, so the imports are resolved when first needed.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashMap;

use super::file::File;
use super::resolver::Resolver;
use crate::anatomy::imports;
use crate::syntax::{ImportStyle, Language};

/// A file that imports more than this only to have it loaded is a list of all there is, such as of plugins.
const MOST_IMPORTS_OUTSIDE_A_CATALOGUE: usize = 20;

pub struct Importers<'a> {
    root: &'a Path,
    /// The paths of files that are gone.
    lost: Vec<&'a str>,
    graph: OnceCell<Graph>,
}

#[derive(Default)]
struct Graph {
    importers: HashMap<i64, Vec<i64>>,
    import_counts: HashMap<i64, usize>,
    /// By lost path, the files with an import that led there and now leads nowhere.
    left_without: HashMap<String, Vec<i64>>,
}

struct Source {
    id: i64,
    path: String,
    /// As written, one a line.
    imports: String,
}

impl<'a> Importers<'a> {
    pub fn new(root: &'a Path, mut lost: Vec<&'a str>) -> Self {
        // An import of a whole package outlasts the loss of one of its files.
        let is_by_package = |language: &Language| matches!(language.imports, ImportStyle::Go | ImportStyle::Qualified);
        lost.retain(|path| !Language::of_indexed(path).is_some_and(is_by_package));
        Self {
            root,
            lost,
            graph: OnceCell::new(),
        }
    }

    pub fn of(&self, file: i64, resolver: &Resolver) -> Result<Vec<Rc<File>>> {
        Ok(files(self.graph(resolver)?.importers.get(&file), resolver))
    }

    /// Those that still import a file that is gone.
    pub fn left_without(&self, path: &str, resolver: &Resolver) -> Result<Vec<Rc<File>>> {
        Ok(files(self.graph(resolver)?.left_without.get(path), resolver))
    }

    pub fn is_a_catalogue(&self, file: i64, resolver: &Resolver) -> Result<bool> {
        let count = self.graph(resolver)?.import_counts.get(&file);
        Ok(count.is_some_and(|count| *count > MOST_IMPORTS_OUTSIDE_A_CATALOGUE))
    }

    fn graph(&self, resolver: &Resolver) -> Result<&Graph> {
        if let Some(graph) = self.graph.get() {
            return Ok(graph);
        }
        let mut select = resolver
            .index
            .db
            .prepare("SELECT id, path, imports FROM files WHERE NOT hidden ORDER BY path")?;
        let rows = select.query_map([], |row| {
            Ok(Source {
                id: row.get(0)?,
                path: row.get(1)?,
                imports: row.get(2)?,
            })
        })?;
        let sources: Vec<Source> = rows.collect::<Result<_, _>>()?;
        Ok(self.graph.get_or_init(|| self.resolve(&sources)))
    }

    fn resolve(&self, sources: &[Source]) -> Graph {
        let paths: Vec<&str> = sources.iter().map(|source| source.path.as_str()).collect();
        let now = imports::Resolver::new(self.root, &paths);
        let mut graph = Graph::default();
        for source in sources {
            let targets = now.resolve(&source.path, &source.imports);
            graph.import_counts.insert(source.id, targets.len());
            for target in targets {
                graph.importers.entry(sources[target].id).or_default().push(source.id);
            }
        }
        if self.lost.is_empty() {
            return graph;
        }
        let with_lost = [paths.as_slice(), &self.lost].concat();
        let earlier = imports::Resolver::new(self.root, &with_lost);
        for source in sources {
            for import in source.imports.lines() {
                let targets = earlier.resolve(&source.path, import);
                for lost in targets.iter().filter(|target| **target >= paths.len()) {
                    if now.resolve(&source.path, import).len() < targets.len() {
                        graph
                            .left_without
                            .entry(with_lost[*lost].to_owned())
                            .or_default()
                            .push(source.id);
                    }
                }
            }
        }
        graph
    }
}

fn files(ids: Option<&Vec<i64>>, resolver: &Resolver) -> Vec<Rc<File>> {
    ids.into_iter().flatten().filter_map(|id| resolver.file(*id)).collect()
}
