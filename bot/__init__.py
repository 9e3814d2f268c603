"""Ways in and out: Discord, the terminal chat and HTTP."""
