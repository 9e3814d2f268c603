"""One contract for both stores, then what only files or only Letta can do."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from letta_client import Letta

from activities import upkeep
from core.errors import BadInput, StaleWrite
from state.files.atomic import version_of
from state.memory.blocks import letta_api, open_blocks
from state.memory.blocks.base import MOST_BLOCKS, STANDARD
from tests.support.memory import edit_in_letta, in_letta, notices, put, remote_blocks, text


@pytest.fixture(
    params=[pytest.param("files", marks=pytest.mark.offline), pytest.param("letta", marks=pytest.mark.slow)]
)
def store(request, make_home):
    environ = {"LETTA_BASE_URL": request.getfixturevalue("letta_url")} if request.param == "letta" else {}
    home = make_home(**environ)
    yield open_blocks(home)
    if environ:
        assert in_letta(environ["LETTA_BASE_URL"], home) == values(home)


def values(home):
    return {block.label: block.value for block in open_blocks(home).all()}


def test_blocks_are_kept_in_order_and_mirrored(store):
    store.create("Work Goals", "Ship the café menu 🦉\r\nthen rest")
    store.set("persona", "")
    assert [block.label for block in store.all()] == [*STANDARD, "work_goals"]
    block = store.get("work-goals")
    assert block.value == text(store.home, "blocks/work_goals.md") == "Ship the café menu 🦉\nthen rest"
    assert block.version == version_of(block.value)
    assert store.get("persona").value == ""


def test_labels_are_unique_and_never_paths(store):
    assert store.create("garden", "roses") == store.create("garden", "roses")
    with pytest.raises(BadInput, match="exists"):
        store.create("Garden", "tulips")
    for label in ("../evil", "a/b", "", ".hidden", "x" * 51):
        with pytest.raises(BadInput, match="cannot be a label"):
            store.create(label, "x")
    with pytest.raises(BadInput, match="Did you mean garden"):
        store.set("gardn", "x")


def test_limits_and_zones_are_enforced(store):
    before = store.all()
    for label, value, cause in [
        ("patterns", "x" * 5001, "holds 5,000"),
        ("patterns", "a\0b", "NUL"),
        ("time_zone", "Pacific time", "Unknown time zone"),
    ]:
        with pytest.raises(BadInput, match=cause):
            store.set(label, value)
    assert store.all() == before
    store.set("time_zone", "Asia/Tokyo, until May")
    assert store.home.zone().key == "Asia/Tokyo"


def test_of_two_writers_that_saw_one_version_one_is_refused(store):
    seen = store.get("patterns").version

    def write(value):
        try:
            return open_blocks(store.home).set("patterns", value, seen).value
        except StaleWrite:
            return None

    with ThreadPoolExecutor(4) as pool:
        (winner,) = filter(None, pool.map(write, "abcd"))
    assert store.get("patterns").value == winner
    assert store.set("patterns", winner, seen).value == winner  # the same write, repeated after a crash


def test_a_corrupt_file_gives_its_last_good_version_and_one_notice(store):
    store.set("persona", "Dry and brief.")
    put(store.home, "blocks/persona.md", b"Dry\0\0\xff")
    assert [store.get("persona").value for _ in range(3)] == ["Dry and brief."] * 3
    (notice,) = notices(store.home)
    assert "blocks/persona.md" in notice
    store.set("persona", "Mended.", store.get("persona").version)
    assert text(store.home, "blocks/persona.md") == "Mended."


def test_hand_edits_count_and_secrets_are_not_stored(store):
    store.all()
    put(store.home, "blocks/patterns.md", "\ufeffEarly riser.\r\n")
    store.set("current_focus", f"The key is {store.home.settings.anthropic_api_key}")
    assert store.get("patterns").value == "Early riser.\n"
    assert store.get("current_focus").value == "The key is [secret]"


@pytest.mark.offline
@pytest.mark.parametrize(
    "damage", [b"\xff\xfe\x00broken!", b"\xff\xfegarbage!", b"\x80\x81", b"x" * (2 << 20), None]
)
def test_a_block_that_was_never_read_falls_back_to_the_starter(home, damage):
    original = text(home, "blocks/persona.md")
    if damage is None:
        (home.workspace / "blocks/persona.md").unlink()
        os.mkfifo(home.workspace / "blocks/persona.md")
    else:
        put(home, "blocks/persona.md", damage)
    assert values(home)["persona"] == original
    assert len(notices(home)) == 1


@pytest.mark.offline
def test_utf16_reads_like_utf8(home):
    put(home, "blocks/persona.md", "私は Strix。\r\n".encode("utf-16"))
    assert values(home)["persona"] == "私は Strix。\n"


@pytest.mark.offline
def test_an_oversized_block_is_kept_and_may_shrink_and_the_count_is_capped(home):
    store = open_blocks(home)
    put(home, "blocks/patterns.md", "x" * 9000)
    assert len(store.set("patterns", "x" * 7000).value) == 7000
    for number in range(MOST_BLOCKS - len(STANDARD)):
        put(home, f"blocks/b{number}.md", "x")
    with pytest.raises(BadInput, match="most allowed"):
        store.create("one_more", "x")


def test_edits_in_letta_show_at_once_and_make_older_writes_stale(make_home, letta_url):
    home = make_home(LETTA_BASE_URL=letta_url)
    seen = open_blocks(home).get("persona").version
    open_blocks(home).create("garden", "roses")
    edit_in_letta(letta_url, home, "persona", "Edited there.")
    edit_in_letta(letta_url, home, "garden", None)
    edit_in_letta(letta_url, home, "bot_values", None)
    for label, value in [("../Trips", "Lisbon"), ("persona", "An impostor.")]:
        Letta(base_url=letta_url).blocks.create(label=label, value=value, tags=[f"strix-{home.id}"])
    with pytest.raises(StaleWrite):
        open_blocks(home).set("persona", "From an older view.", seen)
    found = values(home)
    assert found["persona"] == text(home, "blocks/persona.md") == "Edited there."
    assert list(found) == [*STANDARD, "__trips"]
    assert not (home.workspace / "trips.md").exists()


def test_an_outage_loses_nothing_on_either_side(make_home, letta_url, relay, wait_until):
    home = make_home(LETTA_BASE_URL=relay.url)
    open_blocks(home).set("patterns", "Mornings are slow.\nLikes lists.\n")
    relay.state = "cut"
    open_blocks(home).set("patterns", "Mornings are slow.\nLikes lists.\nHates phone calls.\n")
    open_blocks(home).create("garden", "roses")
    edit_in_letta(letta_url, home, "patterns", "Mornings are fine now.\nLikes lists.\n")
    assert values(home)["garden"] == "roses"
    assert "cannot be reached" in home.ledger.get("letta_trouble")
    relay.state = "up"
    upkeep.every_minute(home)
    wait_until(lambda: home.ledger.get("letta_trouble") is None)
    assert in_letta(letta_url, home) == values(home)
    assert values(home)["patterns"] == "Mornings are fine now.\nLikes lists.\nHates phone calls.\n"
    assert notices(home) == []


def test_a_lost_answer_makes_no_second_block(make_home, letta_url, relay):
    home = make_home(LETTA_BASE_URL=relay.url)
    values(home)
    relay.state = "loses creates"
    open_blocks(home).create("garden", "roses")
    assert home.ledger.get("letta_trouble")
    relay.state = "up"
    assert values(home) == in_letta(letta_url, home)


def test_a_silent_server_is_waited_for_once(make_home, relay, monkeypatch):
    monkeypatch.setattr(letta_api, "TIMEOUT_SECONDS", 0.2)
    home = make_home(LETTA_BASE_URL=relay.url)
    relay.state = "silent"
    assert list(values(home)) == list(STANDARD)
    assert "in time" in home.ledger.get("letta_trouble")
    rest = home.ledger.get("letta_rest_until")
    open_blocks(home).set("persona", "Still here.")
    assert home.ledger.get("letta_rest_until") == rest


def test_switching_carries_blocks_both_ways_and_a_clash_keeps_both(make_home, letta_url, monkeypatch):
    monkeypatch.setattr(letta_api, "PAGE", 3)
    open_blocks(make_home()).create("garden", "roses")
    with_letta = make_home(LETTA_BASE_URL=letta_url)
    assert values(with_letta) == in_letta(letta_url, with_letta)
    edit_in_letta(letta_url, with_letta, "garden", "tulips")
    values(with_letta)
    assert values(make_home())["garden"] == "tulips"
    open_blocks(make_home()).set("garden", "lilies")
    edit_in_letta(letta_url, with_letta, "garden", "ferns")
    assert values(with_letta)["garden"] == in_letta(letta_url, with_letta)["garden"] == "lilies\nferns\n"
    assert len(notices(with_letta)) == 1


def test_two_homes_never_mix_and_a_wiped_side_is_refilled(make_home, letta_url):
    first, second = (make_home(name, LETTA_BASE_URL=letta_url) for name in ("first", "second"))
    open_blocks(first).create("garden", "roses")
    open_blocks(second).set("persona", "The second.")
    assert "garden" not in values(second)
    before = values(first)
    assert before["persona"] != "The second."
    for block in remote_blocks(letta_url, first):
        Letta(base_url=letta_url).blocks.delete(block.id)
    assert values(first) == in_letta(letta_url, first) == before
    shutil.rmtree(first.workspace / "blocks")
    assert values(first) == in_letta(letta_url, first) == before
