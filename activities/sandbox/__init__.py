"""Running programs that cannot be trusted: confined by bubblewrap, and capped in time, memory and output."""
