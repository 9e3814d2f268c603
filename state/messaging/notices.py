"""Telling the person about their memory, in places that must carry on whatever happens."""

import logging
import sqlite3

from core.errors import StrixError
from state.home import Home


def once(home: Home, key: str, text: str) -> None:
    from state.messaging import outbox  # late, so that commands which only read stay quick

    try:
        outbox.notice(home, key, text)
    except (StrixError, sqlite3.Error) as error:
        logging.getLogger(__name__).warning("%s (The notice was not stored: %s)", text, error)
