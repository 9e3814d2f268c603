"""Forgetting reaches the copy of the tasks, and a clock that comes back brings tasks back."""

from state.changes import record, setbacks
from state.home import Home
from state.kinds.discovery import late
from state.memory import copies
from state.tasks import mirror

setbacks.on_rewind.listen(late("state.tasks.deadlines:pass_over"))
setbacks.on_clock_back.listen(late("state.tasks.clock_jumps:set_again"))
setbacks.on_set_while_ahead.listen(late("state.tasks.redating:count_again"))
record.on_corrected.listen(late("state.tasks.corrections:follow_entry"))
copies.on_find.listen(mirror.find_to_forget)


@copies.on_forgotten.listen
def write_copy_again(home: Home, keep_history: bool) -> list[str]:
    if (home.workspace / mirror.where(home)).exists():
        mirror.write(home)
    return []
