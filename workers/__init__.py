"""Wiring: the worker, its dispatcher, the supervisor and embedded Temporal."""
