"""Reminders on the phone through an ntfy server, which also rings them while Strix is off."""
