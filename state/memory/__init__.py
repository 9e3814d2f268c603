"""What Strix remembers: blocks, the journal, skills, recall and the workspace's history."""
