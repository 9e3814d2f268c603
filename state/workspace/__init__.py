"""The files of the workspace, as turns and the person may use them."""
