"""Thin wrappers for functions that were retired."""
