"""What happened and what changed: the record, undo, each thing's history, and acts that happen once."""
