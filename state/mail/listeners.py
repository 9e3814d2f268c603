"""When one mail has been read, the next one's turn starts."""

from state.mail import telling
from state.runs import runs

runs.on_shut_in_end.listen(telling.tend)
