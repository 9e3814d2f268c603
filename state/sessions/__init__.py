"""Focus sessions, and walks through a routine."""
