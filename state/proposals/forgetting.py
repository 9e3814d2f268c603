"""What forgetting must say about mail."""

from state.home import Home
from state.memory import copies
from state.memory.sentences import Phrase
from state.sources import store


@copies.on_out_of_reach.listen
def name_mailboxes(home: Home, phrase: Phrase) -> list[str]:
    if not store.listing(home, "mailbox"):
        return []
    return ["Any mail in your mailbox that has those words. Strix does not read it a second time."]
