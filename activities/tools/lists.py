"""Named lists, and lists from other apps. The tools only give the commands that a person could."""

from activities.tools import receipts
from activities.tools.base import Call, tool
from core.errors import BadInput
from core.text import clip
from state import commands
from state.lists import lists

LONGEST_ANSWER = 8000


@tool("keyed", promises=True)
def update_list(
    call: Call,
    name: str,
    add: list[str] | None = None,
    tick: list[str] | None = None,
    remove: list[str] | None = None,
    again: bool = False,
    when: str = "",
    delete: bool = False,
    done: bool = False,
) -> str:
    """A named list (shopping, packing, questions for the doctor), not tasks. add starts one. tick, remove: items'
    exact words. again: untick all. when: it comes up then, as a reminder would. They get a receipt; with only
    name, the list with buttons. Only they can /share one.
    """
    changes = {"add": add, "tick": tick, "remove": remove, "again": again, "when": when}
    given = {key: value for key, value in changes.items() if value}
    if not (name.strip() or given or delete):
        return clip(commands.call(receipts.request(call), "lists").text, LONGEST_ANSWER)
    named = lists.pick(lists.every(call.home), name)
    action = f"The list {name}: {'delete it' if delete else given}"
    if add and named and lists.guests(call.home, named):
        call.guard_schedule(action)  # a guest reads it, so these words leave the machine
    if delete or given.keys() - {"add"}:
        call.guard_schedule(action)
    if named and any(item.by_guest for item in lists.items(call.home, named)):
        call.mark_untrusted()  # the answer, or an error, may quote a guest
    if not delete:
        return clip(receipts.give(call, "list", {"name": name, **given}), LONGEST_ANSWER)
    if given:
        raise BadInput("delete goes with the name alone.")
    return receipts.give(call, "drop", id=lists.named(call.home, name).name)


@tool("keyed", promises=True)
def import_tasks(call: Call, path: str, done: bool = False) -> str:
    """For an attached Todoist, TickTick, Google Tasks or .ics export. They get a dry run with a button to import."""
    call.mark_untrusted()  # the report quotes the file
    return receipts.give(call, "import", path=path)
