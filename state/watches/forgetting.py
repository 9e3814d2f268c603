"""Forgetting ends a watch whose address has the words, since the address is in every prompt."""

from functools import partial

from state.home import Home
from state.memory import copies
from state.memory.sentences import Phrase
from state.watches import watches


@copies.on_find.listen
def find_watches(home: Home, phrase: Phrase) -> list[copies.Copy]:
    return [
        copies.Copy(
            f"The watch {w.name}, whose address has those words.", partial(watches.remove, home, w.id)
        )
        for w in watches.listing(home)
        if phrase.is_in_name(w.url)
    ]


@copies.on_out_of_reach.listen
def name_watched_pages(home: Home, phrase: Phrase) -> list[str]:
    """Without its last look, a watch would report the page's own words as news."""
    staying = (watch for watch in watches.listing(home) if not phrase.is_in_name(watch.url))
    return [
        f"The page of the watch {watch.name}, and Strix's last look at it, until you stop that watch."
        for watch in staying
        if (page := watches.page_of(home, watch.id)) and phrase.is_in("\n".join([*page.seen, *page.told]))
    ]
