"""Loopback stand-ins that refuse what the real services refuse."""
