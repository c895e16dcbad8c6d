//! One program for all targets: `FUZZ_TARGET` names the parser, and `FUZZ_CORPUS` gets its seeds.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set"));

fn plant_seeds() {
    let corpus = std::env::var("FUZZ_CORPUS").expect("FUZZ_CORPUS is set");
    for (number, seed) in wolfd::fuzzing::seeds(&TARGET).into_iter().enumerate() {
        std::fs::write(format!("{corpus}/seed-{number}"), seed).expect("the corpus is writable");
    }
}

libfuzzer_sys::fuzz_target!(init: plant_seeds(), |bytes: &[u8]| wolfd::fuzzing::run(&TARGET, bytes));
