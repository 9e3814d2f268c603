"""Runs and what they leave behind: lanes, transcripts, tool calls, approvals and spend."""
