"""Filters, held against real Spark. docs/development.md says how to add a case."""
