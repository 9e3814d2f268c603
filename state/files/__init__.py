"""Safe access to files that others write too."""
