import time

import pytest

from core import clock
from core.messages import LOCAL
from state.home import Home
from state.runs import conversation
from state.transfer import repair, resuming
from tests.memory.conftest import cli as cli
from tests.memory.conftest import home as home
from tests.memory.conftest import make_home as make_home

DAY = 86_400


class Clock:
    def __init__(self):
        self.now = time.time() // DAY * DAY + 12 * 3600  # noon in UTC


@pytest.fixture
def wall():
    wall = Clock()
    with clock.using(lambda: wall.now):
        yield wall


def start(home):
    """What `strix run` and the worker do before anything runs."""
    home.ledger.close()
    repair.all_stores(home)
    opened = Home.open(home.root, {"STRIX_QUIET_HOURS": "off"})
    resuming.tell(opened)
    return opened


def notices(home):
    return [message.text for message in conversation.after(home, LOCAL, 0) if message.author == "strix"]
