"""A post or a channel that is broken holds up no other. The channels here are written against the seam."""

import asyncio

import pytest

from activities import delivery
from core.errors import Unreachable
from core.messages import Button
from drill.stage import until
from state.messaging import cards, channels, deliveries, outbox


class Recording(channels.Channel):
    name, title, rank = "paper", "Paper", 5

    def __init__(self, home):
        super().__init__(home)
        self.got, self.updates, self.tries = [], [], 0

    def address(self):
        return self.name

    async def deliver(self, post):
        if "poison" in post.text:
            self.tries += 1
            raise KeyError("a bug")
        self.got.append(post.text)
        return [str(len(self.got))]

    async def update(self, post, remote_ids):
        self.updates.append((remote_ids, post.text, post.cards[0].note))


class Hanging(Recording):
    name, title, rank = "pigeon", "Pigeon", None

    async def deliver(self, post):
        await asyncio.Event().wait()


class Down(Recording):
    name, title, rank = "wire", "Wire", None

    async def deliver(self, post):
        raise Unreachable("The wire is cut.")


@pytest.fixture
def paper(monkeypatch, stopped):
    monkeypatch.setattr(channels, "_classes", lambda: [channels.Local, Recording, Hanging, Down])
    vars(stopped.home).pop("_channels", None)
    return channels.of(stopped.home, "paper")


async def test_a_post_that_raises_is_given_up_and_the_others_go(paper, strix):
    for key, channel in (("hang", "pigeon"), ("poison", "paper"), ("after it", "paper")):
        outbox.send(strix.home, key, channel, "reply", key)
    await until(lambda: paper.got)
    assert (paper.got, paper.tries) == (["after it"], delivery.BUG_TRIES)
    assert strix.said() == [
        "Not delivered on Paper: Strix hit an error of its own: KeyError: 'a bug'\npoison"
    ]


async def test_a_changed_card_changes_its_post_and_sends_nothing_new(paper, strix):
    cards.show(strix.home, "s1", "Focus", [Button("Done", "done s1")])
    outbox.send(strix.home, "k", channels.main(strix.home), "reply", "Step 1", cards=["s1"])
    await until(lambda: paper.got)
    cards.show(strix.home, "s1", "Focus", note="Finished.", text="Step 2")
    await until(lambda: paper.updates and not deliveries.stale(strix.home))
    assert (paper.got, paper.updates) == (["Step 1"], [(["1"], "Step 2", "Finished.")])


async def test_what_is_stuck_falls_over_once_to_a_channel_that_wants_it(paper, strix, monkeypatch):
    monkeypatch.setattr(delivery, "FALL_OVER_SECONDS", 0)
    monkeypatch.setattr(paper, "wants", lambda item, stuck: stuck and item.important)
    outbox.send(strix.home, "a", "wire", "reply", "ordinary")
    outbox.send(strix.home, "b", "wire", "reply", "important", important=True)
    await until(lambda: paper.got)
    assert paper.got == ["important"]
    assert [stuck.error for stuck in deliveries.stuck(strix.home) if stuck.channel == "wire"] == [
        "The wire is cut."
    ]
