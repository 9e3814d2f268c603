"""Payloads, settings, time rules and delivery policy. No I/O beyond reading settings."""
