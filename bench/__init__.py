"""Times keyproof beside DuckDB and Polars. docs/benchmarks.md gives the method."""
