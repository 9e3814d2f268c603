"""Built-in skills in the Agent Skills format, a folder each."""
