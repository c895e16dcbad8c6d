//! PageRank over the import graph.

use foldhash::HashMap;

use crate::error::OrWarn;

const DAMPING: f64 = 0.85;
const ROUNDS: usize = 20;

/// Where each file stands in the lists that [`rank`] takes.
pub struct Positions(HashMap<i64, usize>);

impl Positions {
    pub fn of(ids: impl Iterator<Item = i64>) -> Self {
        Self(ids.zip(0..).collect())
    }

    /// `stored` is a JSON list of file ids. Those that have left the index are left out.
    pub fn of_targets(&self, stored: &str) -> Vec<usize> {
        let ids: Vec<i64> = serde_json::from_str(stored)
            .or_warn("cannot read a file's stored imports")
            .unwrap_or_default();
        ids.iter().filter_map(|id| self.0.get(id).copied()).collect()
    }
}

/// `targets[n]` are the files that file `n` imports, and `seeds[n]` its share of the jumps, in any unit.
/// The top file gets 1.
pub fn rank(targets: &[Vec<usize>], seeds: &[f64]) -> Vec<f64> {
    let total: f64 = seeds.iter().sum();
    let jumps: Vec<f64> = seeds.iter().map(|seed| seed / total).collect();
    let mut ranks = jumps.clone();
    for _ in 0..ROUNDS {
        ranks = next_round(targets, &jumps, &ranks);
    }
    let top = ranks.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    ranks.iter().map(|rank| rank / top).collect()
}

fn next_round(targets: &[Vec<usize>], jumps: &[f64], ranks: &[f64]) -> Vec<f64> {
    // A file that imports nothing hands its rank on as jumps.
    let mut stranded = 0.0;
    for (imported, rank) in targets.iter().zip(ranks) {
        if imported.is_empty() {
            stranded += rank;
        }
    }
    let jumping = 1.0 - DAMPING + DAMPING * stranded;
    let mut next: Vec<f64> = jumps.iter().map(|jump| jump * jumping).collect();
    for (imported, rank) in targets.iter().zip(ranks) {
        for &target in imported {
            next[target] += DAMPING * rank / imported.len() as f64;
        }
    }
    next
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_imported_file_gets_its_own_share_and_most_of_each_importers() {
        let ranks = rank(&[vec![2], vec![2], vec![]], &[1.0; 3]);
        assert_eq!(ranks[2], 1.0);
        assert!((ranks[0] - 1.0 / (1.0 + 2.0 * DAMPING)).abs() < 1e-3, "{ranks:?}");
    }

    #[test]
    fn a_file_that_no_seed_leads_to_gets_nothing() {
        assert_eq!(rank(&[vec![], vec![0]], &[5.0, 0.0]), [1.0, 0.0]);
    }
}
