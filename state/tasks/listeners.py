"""Forgetting reaches the copy of the tasks."""

from state.home import Home
from state.memory import copies
from state.tasks import mirror

copies.on_find.listen(mirror.find_to_forget)


@copies.on_forgotten.listen
def write_copy_again(home: Home, keep_history: bool) -> list[str]:
    if (home.workspace / mirror.where(home)).exists():
        mirror.write(home)
    return []
