"""Calendars, watched pages and cues as the ledger keeps them. Fetching is in activities/sources/."""
