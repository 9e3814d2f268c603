"""What Strix says about itself, read from the ledger alone."""
