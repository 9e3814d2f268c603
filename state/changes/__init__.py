"""The record of changes: undo, each thing's history, and acts that happen once."""
