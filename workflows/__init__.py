"""Deterministic orchestration, a file per workflow."""
