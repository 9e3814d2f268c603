"""What the model is shown at the start of a turn."""
