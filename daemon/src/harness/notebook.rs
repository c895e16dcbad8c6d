//! The cells of a Jupyter notebook, one of which an edit may replace.

use serde::Deserialize;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    id: Option<String>,
    source: Source,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    Whole(String),
    Lines(Vec<String>),
}

/// A cell is named by its id, or as `cell-N` by its position. Empty if there is no such cell.
pub fn source_of(notebook: &str, name: &str) -> String {
    let Ok(Notebook { mut cells }) = serde_json::from_str(notebook) else {
        return String::new();
    };
    let by_id = cells.iter().position(|cell| cell.id.as_deref() == Some(name));
    let position = by_id.or_else(|| name.strip_prefix("cell-")?.parse().ok());
    match position
        .filter(|&at| at < cells.len())
        .map(|at| cells.swap_remove(at).source)
    {
        Some(Source::Whole(text)) => text,
        Some(Source::Lines(lines)) => lines.concat(),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_found_by_its_id_or_its_position() {
        let notebook = r#"{"cells": [{"id": "a1", "source": ["x\n", "y"]}, {"source": "z"}]}"#;
        let sources = ["a1", "cell-1", "cell-2", ""].map(|name| source_of(notebook, name));
        assert_eq!(sources, ["x\ny", "z", "", ""]);
    }
}
