"""The strix command, a file per command group."""
