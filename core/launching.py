"""How Strix starts itself."""

import sys

# This interpreter, so that it is the same install. -P: the working directory may be the agent's workspace.
STRIX = (sys.executable, "-P", "-m", "cli")
BACK_UP = (sys.executable, "-P", "-m", "state.transfer.automatic")
