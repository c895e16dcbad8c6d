"""The parts of the benchmark of rules and lessons."""
