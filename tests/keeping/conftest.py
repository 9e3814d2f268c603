import time

import pytest

from core import clock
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
