"""The model's tools, a file per family."""
