//! The parsers of untrusted input, as fuzz targets. `tests/fuzz/run` drives them with libFuzzer, and the
//! test below with seeded mutations.

mod seeds;
mod targets;

pub use seeds::seeds;
pub use targets::{TARGETS, run};

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

    #[test]
    fn mutated_input_breaks_no_parser() {
        for target in super::TARGETS {
            let edits = prop::collection::vec((any::<Index>(), any::<Index>(), 0..12usize, any::<u8>()), 0..6);
            let config = Config {
                cases: 400,
                failure_persistence: None,
                ..Config::default()
            };
            let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
            let outcome = runner.run(&(select(super::seeds(target)), edits), |(mut bytes, edits)| {
                for (at, from, length, byte) in edits {
                    let (at, from) = (at.index(bytes.len()), from.index(bytes.len()));
                    let piece: Vec<u8> = bytes[from..].iter().copied().take(length).chain([byte]).collect();
                    bytes.splice(at..bytes.len().min(at + length / 2), piece);
                }
                super::run(target, &bytes);
                Ok(())
            });
            outcome.unwrap_or_else(|error| panic!("{target}: {error}"));
        }
    }
}
