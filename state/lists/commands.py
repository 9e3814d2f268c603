"""Using and sharing named lists. A list has an id such as l2, and an item one such as i14."""

import re
from typing import Annotated, Any

from core.errors import BadInput
from core.text import nearest, one_line
from state.commands import Arg, Reply, Request, call, command
from state.home import Home
from state.lists import bringing_up, list_cards, list_changes, lists
from state.lists.lists import Item, NamedList, Status

NAMED = 6  # items in a receipt
Name = Annotated[str, Arg("The list, such as Shopping")]
ItemId = Annotated[str, Arg("An item, such as i14")]
ListId = Annotated[str, Arg("A list, such as l2")]
Words = list[str] | str


@command("list", about="Show a named list, add to it, or tick it")
def use_list(
    request: Request,
    name: Name = "",
    *,
    add: Annotated[Words, Arg("An item to add; in Discord, put ; between several")] = "",
    tick: Annotated[Words, Arg("An item to tick, by its words or its id")] = "",
    remove: Annotated[Words, Arg("An item to take off, by its words or its id")] = "",
    again: Annotated[bool, Arg("Untick everything, to use the list again")] = False,
    clear: Annotated[bool, Arg("Take off all that is ticked")] = False,
    when: Annotated[
        str, Arg("Have it come up: saturday 10am, cue:shop, 30m before e12; off", value="WHEN")
    ] = "",
) -> Reply:
    """Show a named list, such as for shopping or packing, or change it. Adding the first item starts it."""
    home, to_add = request.home, list_changes.entries(add)
    if add and not to_add:
        raise BadInput("An item needs some words.")
    if not (name.strip() or add or tick or remove or again or clear or when):
        return all_lists(request)
    is_new = bool(to_add) and not lists.pick(lists.every(home), name)
    close = _close_title(home, name) if is_new else None
    named = list_changes.start(home, name) if is_new else lists.named(home, name)
    said = []
    if again or clear:
        said.append(_unticked(home, named) if again else _cleared(home, named))
    if to_add:
        where = f"a new list, {named.title}" if is_new else named.title
        said.append(f"On {where}: {_some(list_changes.add(home, named, to_add))}")
    if close:
        said.append(f"You also have {close}. If you meant that list, undo this and add to it.")
    if tick:
        said.append(f"Ticked on {named.title}: {_mark_named(home, named, tick, 'done')}")
    if remove:
        said.append(f"Taken off {named.title}: {_mark_named(home, named, remove, 'dropped')}")
    if when:
        said.append(_bring_up(request, named, when))
    return Reply("\n".join(said), data=_rows(home, named)) if said else _shown(request, named)


def _close_title(home: Home, name: str) -> str | None:
    """A name that is nearly a known one may be a slip, or a second list such as "Packing 2"."""
    titles = {lists.folded(one.title).removesuffix(" list"): one.title for one in lists.every(home)}
    return titles.get(nearest(lists.folded(name[:100]).removesuffix(" list"), titles, 0.65) or "")


def _bring_up(request: Request, named: NamedList, when: str) -> str:
    """A time that the list already has replaces that reminder, so that it does not come up twice."""
    home, is_off = request.home, when.strip().lower() in ("off", "none")
    earlier = bringing_up.reminders_of(home, named)
    said = f"{named.title} no longer comes up by itself."
    if not is_off:
        said = call(request, "remind", when=when, text=bringing_up.words_for(named), nudge=False).plain
        new = [
            (one.next_at, one.when.phrase)
            for one in bringing_up.reminders_of(home, named)
            if one not in earlier
        ]
        earlier = [one for one in earlier if (one.next_at, one.when.phrase) in new]
    for reminder in earlier:
        call(request, "drop", id=reminder.name)
    return said


def _shown(request: Request, named: NamedList) -> Reply:
    home = request.home
    lines = [list_cards.heading(named), *(f"☐ {i.text} ({i.name})" for i in lists.unticked(home, named))]
    card = list_cards.show(home, named, alone=request.by != "agent")  # the agent's reply may share its post
    return Reply("\n".join(lines), (card,), data=_rows(home, named))


def _rows(home: Home, named: NamedList) -> list[dict[str, Any]]:
    return [{"id": item.name, "text": item.text} for item in lists.unticked(home, named)]


def _some(items: list[Item]) -> str:
    more = f", and {len(items) - NAMED} more" if len(items) > NAMED else ""
    return ", ".join(item.label for item in items[:NAMED]) + more


def _mark_named(home: Home, named: NamedList, words: Words, status: Status) -> str:
    found = [lists.item_named(home, named, one) for one in list_changes.entries(words)]
    list_changes.mark(home, named, found, status)
    return _some(found)


def _unticked(home: Home, named: NamedList) -> str:
    list_changes.mark(home, named, lists.items(home, named), "open")
    return f"{named.title} is ready to use again, with nothing ticked."


def _cleared(home: Home, named: NamedList) -> str:
    list_changes.mark(home, named, [i for i in lists.items(home, named) if i.status == "done"], "dropped")
    return f"Took what was ticked off {named.title}."


@command("lists", about="List your named lists", words=r"lists", reads=True)
def all_lists(request: Request) -> Reply:
    home, lines, data = request.home, [], []
    for one in lists.every(home):
        guests = [str(guest) for guest in lists.guests(home, one)]
        shared = f", shared with {', '.join(guests)}" if guests else ""
        lines.append(f"- {one.label}: {list_cards.left(one)}{shared}")
        data.append({"id": one.name, "name": one.title, "left": one.unticked, "guests": guests})
    return Reply("\n".join(lines) or "You have no named list yet. Adding an item starts one.", data=data)


@command("done", ids="i")
def tick_item(request: Request, id: ItemId) -> Reply:
    return Reply(f"Ticked: {_mark(request.home, id, 'done')}", shown=True, gist="Ticked {} items.")


@command("keep", ids="i")
def untick_item(request: Request, id: ItemId) -> Reply:
    return Reply(f"Back on the list: {_mark(request.home, id, 'open')}", shown=True)


@command("drop", ids="i")
def drop_item(request: Request, id: ItemId) -> Reply:
    return Reply(f"Taken off the list: {_mark(request.home, id, 'dropped')}", shown=True)


def _mark(home: Home, id: str, status: Status) -> str:
    item = lists.get_item(home, id)
    list_changes.mark(home, _still_there(home, item.list), [item], status)
    return item.label


def _still_there(home: Home, id: str | int) -> NamedList:
    named = lists.get(home, id)
    if named.status != "open":
        raise BadInput(f"The list {named.title} is deleted.", hint=f"To bring it back: `undo {named.name}`")
    return named


@command("edit", ids="i")
def edit_item(request: Request, id: ItemId, text: Annotated[str, Arg("Its new words")]) -> Reply:
    return Reply(
        f"Changed: {list_changes.reword(request.home, lists.get_item(request.home, id), text).label}"
    )


@command("edit", ids="l")
def rename_list(request: Request, id: ListId, text: Annotated[str, Arg("Its new name")]) -> Reply:
    home, named = request.home, _still_there(request.home, id)
    renamed = list_changes.rename(home, named, text)
    for reminder in bringing_up.reminders_of(home, named):
        call(request, "edit", id=reminder.name, text=bringing_up.words_for(renamed))
    return Reply(f"Renamed: {renamed.label}")


@command("drop", ids="l")
def drop_list(request: Request, id: ListId) -> Reply:
    """Its reminders go with it, and its guests can no longer see it."""
    home, named = request.home, _still_there(request.home, id)
    for reminder in bringing_up.reminders_of(home, named):
        call(request, "drop", id=reminder.name)
    list_changes.drop(home, named)
    return Reply(f"Deleted the list {named.label}.")


@command("share", about="Open one list to another Discord user", final=True, consents=True)
def share(
    request: Request, name: Name, user: Annotated[str, Arg("Their @name, or their Discord user id")]
) -> Reply:
    """Let a Discord user see, add to and tick one list, and nothing else."""
    home, named = request.home, lists.named(request.home, name)
    lists.add_guest(home, named, _user_id(user))
    how = "They write to Strix on Discord, or use its list command there."
    return Reply(f"Discord user {_user_id(user)} can now see, add to and tick {named.title}. {how}")


@command("unshare", about="Close a shared list to its guests", final=True)
def unshare(request: Request, name: Name, *, user: Annotated[str, Arg("Only to this user")] = "") -> Reply:
    """Close a shared list to its guests. What they added stays."""
    home, named = request.home, lists.named(request.home, name)
    leaving = [guest for guest in lists.guests(home, named) if not user or guest == _user_id(user)]
    if not leaving:
        raise BadInput(f"{named.title} is not shared{' with them' if user else ''}.")
    for guest in leaving:
        lists.remove_guest(home, named, guest)
    return Reply(f"{named.title} is closed to Discord user {', '.join(map(str, leaving))}.")


def _user_id(words: str) -> int:
    """A mention in a slash command arrives as <@123>. A name will not do, since anyone can take one."""
    found = re.fullmatch(r"(?:<@!?)?([0-9]{1,19})>?", words.strip())
    if not (found and 0 < int(found[1]) < 2**63):
        raise BadInput(
            f"{one_line(words)!r} is no Discord user id. In Discord, turn on Developer Mode under Advanced, "
            "and choose Copy User ID on their profile."
        )
    return int(found[1])
