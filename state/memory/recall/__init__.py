"""Recall: ranked search over the journal, conversations, reminders and notes."""

from state.memory.recall.finding import KINDS, Hit, rebuild, related, search

__all__ = ["KINDS", "Hit", "rebuild", "related", "search"]
