"""Reading mail: the IMAP folder, the child process that parses, and the shut-in turn."""
