"""How far a home can be trusted: whether outside words have entered it, and what the owner always allows."""
