"""Discord: `sending` runs in the worker and `gateway` in the bot. Import either only when a token is set."""
