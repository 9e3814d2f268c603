"""When one mail has been read, the next one's turn starts."""

from state.kinds.discovery import late
from state.runs import runs

runs.on_shut_in_end.listen(late("state.mail.telling:tend"))
