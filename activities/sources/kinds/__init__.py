"""One module for each kind of source, named as in the ledger. `polling.Kind` says what it must define."""
