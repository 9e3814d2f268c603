"""Tables of moved names, one for each part. They are read at every start, so they import nothing at the top."""
