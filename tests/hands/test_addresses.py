"""Pure classification: nothing here resolves a name or opens a connection."""

from ipaddress import ip_address

import pytest

from activities.web import provenance
from activities.web.addresses import AddressPolicy
from core.settings import Settings
from state.runs import runs
from tests.support.hands import Turn, configure

pytestmark = pytest.mark.offline

PRIVATE = """127.0.0.1 127.8.9.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 224.0.0.1
255.255.255.255 198.18.0.1 ::1 :: fe80::1 fd00:ec2::254 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1
64:ff9b::a00:1 2002:7f00:1:: fec0::1"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses_are_refused(address):
    assert AddressPolicy().refusal("host", ip_address(address), 80)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:4700::1111", "64:ff9b::5db8:d822"])
def test_public_addresses_are_not(address):
    assert AddressPolicy().refusal("host", ip_address(address), 443) is None


@pytest.mark.parametrize(
    ("entry", "allowed"),
    [
        ("nas.lan", True),
        ("http://NAS.lan:81/", True),
        ("10.9.0.0/16", True),
        ("nas.lan:82", False),
        ("lan", False),
    ],
)
def test_the_owners_exceptions(entry, allowed):
    assert (AddressPolicy((entry,)).refusal("nas.lan", ip_address("10.9.8.7"), 81) is None) == allowed


@pytest.mark.parametrize("port", [7233, 8233, 8787, 7999])
def test_no_exception_opens_strix_or_temporal(port):
    settings = Settings(private_hosts=("10.0.0.0/8",), environ={"TEMPORAL_ADDRESS": "temporal:7999"})
    assert "never reachable" in AddressPolicy.of(settings).refusal("temporal", ip_address("10.9.8.7"), port)


def say(home, text, author="owner"):
    home.ledger.insert("messages", source_id=text, channel="local", author=author, text=text, at=1)


@pytest.mark.parametrize(
    ("text", "previews"),
    [
        ("No link at all.", True),
        ("See https://page.test/a?b=1.", True),
        ("[it](https://page.test/a?b=1), and **https://page.test/Owl_%28bird%29**", True),
        ("https://page.test/Owl_(bird)", False),
        ("https://said.test/x and https://bare.test", True),
        ("http://www.said.test/x/", False),
        ("https://bsky.app/profile/anyone https://a.wild.test/anything", True),
        ("https://page.test/a?b=1&note=private", False),
        ("https://page.test/a?b=1)private", False),
        ("https://private.page.test/a?b=1", False),
        ("https://private@page.test/a?b=1", False),
        ("https://said.tes", False),
        ("https://ours.test/private", False),
        ("https://bsky.app.evil.test/ ", False),
        ("https://evil.test\\@bsky.app/", False),
        ("[a](https://bsky.app/x)[b](HTTPS://evil.test/private)", False),
        ("https://[broken", False),
    ],
)
def test_previews_only_for_addresses_that_the_model_did_not_make(home, text, previews):
    configure(home, STRIX_ALLOWED_HOSTS="*.wild.test")
    provenance.vouch(home, ["https://page.test/a?b=1#top", "https://page.test/Owl_%28bird%29"])
    say(home, "read https://said.test/x, or bare.test!")
    say(home, "https://ours.test/private", author="strix")
    assert provenance.previews_allowed(home, Turn(home, untrusted=True).run, text) == previews
    assert provenance.previews_allowed(home, Turn(home).run, text) == previews
    configure(home, STRIX_GUARD_LATER_TURNS="off")
    assert provenance.previews_allowed(home, Turn(home).run, text)


def test_a_jobs_prompt_supplies_addresses_and_a_follow_ups_does_not(home):
    url = "https://feed.test/rss"
    assert provenance.supplied(home, Turn(home, kind="job", prompt=f"Read {url}").run, url)
    assert not provenance.supplied(home, Turn(home, kind="followup", prompt=f"Read {url}").run, url)


def test_the_providers_search_taints_and_supplies(home, turn):
    provenance.note_reply(home, turn.run, [{"type": "text", "text": "https://made.test"}])
    assert not turn.untrusted
    hit = {"type": "web_search_result", "url": "https://found.test/a", "title": "A", "encrypted_content": "x"}
    failed = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    blocks = [{"type": "web_search_tool_result", "content": content} for content in ([hit], failed)]
    provenance.note_reply(home, turn.run, blocks)
    assert runs.get(home, turn.run).untrusted
    assert provenance.supplied(home, turn.run, "https://found.test/a")
    assert not provenance.supplied(home, turn.run, "https://made.test")
