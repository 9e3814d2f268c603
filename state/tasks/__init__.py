"""Tasks: things to do that have no time of their own."""
