"""Released names of time phrases and memory that now live elsewhere."""

MOVED = {"core.when.parts:read_parts": "core.when.grammar:read_parts"}
