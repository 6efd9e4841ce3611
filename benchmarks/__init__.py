"""Whole-process benchmarks, each beside its peer. Run them with `make bench`."""
