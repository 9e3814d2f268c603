"""How tasks follow a corrected entry, and records or a clock that have gone back."""

from state.changes import record, setbacks
from state.kinds.discovery import late

setbacks.on_rewind.listen(late("state.tasks.deadlines:pass_over"))
setbacks.on_clock_back.listen(late("state.tasks.clock_jumps:set_again"))
setbacks.on_set_while_ahead.listen(late("state.tasks.redating:count_again"))
record.on_corrected.listen(late("state.tasks.corrections:follow_entry"))
