"""Long-range memory: a short note for each week, and for each month, in state/summaries/."""
