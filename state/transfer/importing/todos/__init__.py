"""Brings in the to-dos that another app has exported, as tasks."""

from state.transfer.importing.todos.planning import Plan, plan
from state.transfer.importing.todos.reading import LARGEST_FILE
from state.transfer.importing.todos.storing import store

__all__ = ["LARGEST_FILE", "Plan", "plan", "store"]
