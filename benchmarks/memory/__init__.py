"""Benchmarks of memory: the quality of recall, and its cost as a home grows."""
