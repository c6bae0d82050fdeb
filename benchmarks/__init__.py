"""Measurements, each run with `python -m benchmarks.NAME`. They drive real processes."""
