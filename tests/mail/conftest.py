from dataclasses import asdict

import pytest

from activities.mail import intake
from activities.mail.parsing import message
from core import clock
from drill import dovecot
from state.mail import telling
from state.proposals import proposals
from tests.sources.conftest import Life


class Reader(Life):
    """Takes mail with no server and no child process."""

    def parse(self, mail, **options):
        data = mail if isinstance(mail, bytes) else bytes(mail)
        return message.read(data, message.Options("Europe/Berlin", self.now, **options))

    def receive(self, *mails):
        with self.home.ledger.transaction():
            for mail in mails:
                intake.store(self.home, {"mailbox": 1, "validity": "1", "uid": 1}, asdict(self.parse(mail)))
            telling.tend(self.home)

    def proposed(self):
        return [(p.effect, p.text, p.at) for p in proposals.waiting(self.home)]


@pytest.fixture
def life(tmp_path):
    lived = Reader(tmp_path)
    with clock.using(lambda: lived.now):
        yield lived


@pytest.fixture
async def server():
    async with dovecot.running() as served:
        yield served
