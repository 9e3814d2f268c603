"""What code does with the person's words before, and in place of, the agent."""
