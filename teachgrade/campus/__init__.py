"""A simulated university with a known true quality, for the demo, the tests and the benchmarks."""
