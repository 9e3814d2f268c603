"""Messages in and out: the conversation, the outbox, and the posts that channels deliver."""
