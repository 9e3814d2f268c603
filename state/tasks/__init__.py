"""Tasks: things to do, which do not ring."""
