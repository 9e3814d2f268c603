"""What the file tools are made of: paging, searching, and checked changes."""
