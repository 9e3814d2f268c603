"""Whether Strix is well, and telling the person when it is not."""
