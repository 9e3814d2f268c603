"""What is kept: the home, its ledger, blocks, journal, recall index and git history."""
