"""`strix deploy`: bringing the running install to its branch's newest commit, or leaving it as it was."""
