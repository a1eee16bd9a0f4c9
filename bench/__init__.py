"""Times keyproof beside other engines. docs/benchmarks.md gives the method."""
