"""Watched pages and feeds."""
