"""Reminders and their occurrences, and what they can hang on: calendar events, rules for events, and cues."""
