"""One module for each area, with a `run(bench)` function."""
