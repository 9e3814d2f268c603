"""The sections of a turn's opening. Each module has an `ORDER` and `section(home, run) -> str`, which may be empty."""
