"""Mailboxes, and the mail that waits to be read. Fetching and parsing are in activities/mail/."""
