"""Watching pages. A watch's id is such as w3."""

from typing import Annotated

from state.commands import Arg, Reply, Request, command
from state.watches import watches


@command("watches", about="Pages that are being watched", words="watches", reads=True)
def show_watches(request: Request) -> Reply:
    home, found = request.home, watches.listing(request.home)
    lines = [f"{watch.name} {watches.line(home, watch)}" for watch in found]
    return Reply(
        "\n".join(lines) or "Nothing is being watched.", data=[watch.as_json(home) for watch in found]
    )


@command("watch")
def watch(
    request: Request,
    url: Annotated[str, Arg("The address of a page or a feed")],
    *,
    every: Annotated[str, Arg("Time between looks, 5m at least (1h)")] = "",
    part: Annotated[str, Arg("Only this: a CSS selector, a heading, or words in the text")] = "",
    condition: Annotated[str, Arg("Tell only if this comes true. The model judges it", flag="--if")] = "",
    until: Annotated[str, Arg("End the watch then")] = "",
    once: Annotated[bool, Arg("End the watch with its first message")] = False,
) -> Reply:
    """Be told when a page, a part of one or a feed changes."""
    added = watches.add(
        request.home, watches.Wish.read(request.home, url, every, part, condition, until, once)
    )
    return Reply(watches.receipt(request.home, added), about=added.name)


@command("drop", ids="w")
def drop(request: Request, id: Annotated[str, Arg("Such as w3")]) -> Reply:
    watch = watches.get(request.home, id)
    watches.remove(request.home, watch.id)
    return Reply(f"No longer watching <{watch.url}> ({watch.name}).", gist="Ended {} watches.")
