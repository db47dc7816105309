"""The parts of docs/results.py, which need only the standard library."""
