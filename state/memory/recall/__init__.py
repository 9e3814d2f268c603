"""Recall: ranked search over the journal, conversations, reminders, tasks and notes."""

from state.memory.recall.finding import rebuild, search, sources
from state.memory.recall.hits import Hit
from state.memory.recall.unasked import related

__all__ = ["Hit", "rebuild", "related", "search", "sources"]
