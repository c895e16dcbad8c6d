//! PageRank over the import graph.

const DAMPING: f64 = 0.85;
const ROUNDS: usize = 20;

/// `targets[n]` are the files that file `n` imports, and `seeds[n]` its share of the jumps, in any unit.
/// The top file gets 1.
pub fn rank(targets: &[Vec<usize>], seeds: &[f64]) -> Vec<f64> {
    let total: f64 = seeds.iter().sum();
    let jumps: Vec<f64> = seeds.iter().map(|seed| seed / total).collect();
    let mut ranks = jumps.clone();
    for _ in 0..ROUNDS {
        let stranded: f64 = targets
            .iter()
            .zip(&ranks)
            .filter(|(targets, _)| targets.is_empty())
            .map(|(_, rank)| rank)
            .sum();
        let mut next: Vec<f64> = jumps
            .iter()
            .map(|jump| jump * (1.0 - DAMPING + DAMPING * stranded))
            .collect();
        for (targets, rank) in targets.iter().zip(&ranks) {
            targets
                .iter()
                .for_each(|&target| next[target] += DAMPING * rank / targets.len() as f64);
        }
        ranks = next;
    }
    let top = ranks.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    ranks.iter().map(|rank| rank / top).collect()
}
