"""Trackers: anything that the person logs, with their own limits, a stock and its refill."""
