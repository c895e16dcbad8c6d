//! Keeping a search cheap where thousands of files have the name: all are skimmed, and only the best are opened.

use anyhow::Result;

use crate::anatomy::index::Index;
use crate::anatomy::skimming::Skimmed;

/// More than there is room for in any answer.
const MOST_OPENED: usize = 40;

pub struct Rating {
    /// Of the file's best hit.
    pub score: f64,
    /// How many of its hits have the name.
    pub namesakes: usize,
}

pub struct Shortlist {
    pub files: Vec<i64>,
    /// How many hits that have the name are in the other files.
    pub passed_over: usize,
}

/// `rate` gives `None` for a file without a hit.
pub fn shortlist(index: &Index, files: Vec<i64>, rate: impl Fn(&Skimmed) -> Option<Rating>) -> Result<Shortlist> {
    if files.len() <= MOST_OPENED {
        return Ok(Shortlist { files, passed_over: 0 });
    }
    let mut rated = Vec::new();
    index.skim(files, |file| {
        rated.extend(rate(&file).map(|rating| (rating, file.path.to_owned(), file.id)));
    })?;
    // Equal scores go by path, as they do among hits.
    rated.sort_unstable_by(|(a, a_path, _), (b, b_path, _)| b.score.total_cmp(&a.score).then(a_path.cmp(b_path)));
    let (best, others) = rated.split_at(rated.len().min(MOST_OPENED));
    Ok(Shortlist {
        files: best.iter().map(|(_, _, file)| *file).collect(),
        passed_over: others.iter().map(|(rating, ..)| rating.namesakes).sum(),
    })
}
