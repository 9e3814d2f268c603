"""A long list in chat, a page at a time. Nothing is left out without saying so."""

from typing import Annotated, Any

from core.errors import BadInput
from core.messages import PAGE, Button
from state.commands import Arg, Reply
from state.home import Home
from state.messaging import cards

Page = Annotated[int, Arg("Which page (the first)")]


def skipped_before(page: int) -> int:
    if not 1 <= page < 10**6:
        raise BadInput("Pages count from 1 to 999,999.")
    return (page - 1) * PAGE


def paged(
    home: Home, name: str, page: int, lines: list[str], data: list[dict[str, Any]], total: int, empty: str
) -> Reply:
    if total <= page * PAGE:
        return Reply("\n".join(lines).strip() or (empty if page == 1 else "That is all."), data=data)
    subject, more = f"{name}-{page + 1}", f"{name} {page + 1}"
    cards.show(home, subject, "The next page", [Button("More", more)])
    reply = Reply("\n".join(lines), (subject,), data=data, more=True)
    return reply.hinting(f"…and {total - page * PAGE} more: `/{more}`", after="\n")
