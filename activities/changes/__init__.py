"""Changes to Strix's own code: a work tree, checks in the sandbox, and a pull request."""
