"""Jobs: prompts that wake the agent at set times."""
