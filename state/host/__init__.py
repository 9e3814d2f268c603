"""This machine: locks, health and the programs that Strix needs."""
