"""What counts as a change, and how often the person hears of one."""

import pytest
from aiohttp import web

from activities.sources import page_reader, polling
from activities.sources.kinds import watch as looking
from activities.web import extract
from core.errors import BadInput
from state.commands import Request
from state.watches import reports, watches
from state.watches.pages import Page
from state.watches.watches import Wish
from tests.support.hands import configure, redirect, serving

SHOP = """<html><head><script>nonce={noise}</script></head><body><nav>Basket ({noise})</nav>
<h2>Kettle</h2><p>Price</p><p class="price">£<b>{price}</b></p><button>Buy</button>
<h2>Reviews</h2><p>Posted {noise} minutes ago</p><table><tr><td>Crèche</td><td>5</td></tr></table></body></html>"""


@pytest.fixture
def watch(life, site):
    configure(life.home, STRIX_PRIVATE_HOSTS=f"127.0.0.1:{site.port}")

    async def add(**terms):
        return (await looking.add(Request(life.home), site.url("/"), **terms)).text

    return add


@pytest.fixture
def looks(life):
    """Plays looks at a page given as lines, an hour apart, with no server or child process."""

    def play(*pages, **terms):
        one = watches.add(life.home, Wish("https://shop.example", **terms))
        for lines in pages:
            life.now += 3600
            before = watches.page_of(life.home, one.id)
            page = before.after_look(lines, None, calm=True) if before else Page.first(lines, None)
            watches.keep_page(life.home, one.id, page)
            reports.tend(life.home, watches.get(life.home, one.id))
        return life.sent()

    return play


async def test_only_a_change_in_the_readable_text_is_told_and_once(life, site, watch):
    site.pages["/"] = ("text/html", SHOP.format(noise=1, price=240))
    await watch()
    for noise, price in ((2, 240), (3, 190), (3, 190)):
        site.pages["/"] = ("text/html", SHOP.format(noise=noise, price=price))
        await polling.poll(life.home, 1)
    assert life.sent() == [f"<{site.url()}> changed (w1):\n```diff\n  Price\n- £240\n+ £190\n```"]


@pytest.mark.parametrize(
    ("part", "lines"),
    [
        ("p.price", ["£240"]),
        ("kettle", ["Kettle", "Price", "£240", "Buy"]),
        ("Price", ["Price", "£240", "Buy"]),
        ("table", ["Crèche 5"]),
    ],
)
def test_a_part_is_a_selector_a_heading_or_words(part, lines):
    page = SHOP.format(noise=1, price=240)
    for data in (page.encode(), page.encode("cp1252")):
        assert page_reader.read(extract.as_utf8(data, ""), "html", "", "", part) == {"lines": lines}


def test_json_is_compared_by_value():
    first, second = (
        page_reader.read(data, "text", "", "", "") for data in (b'{"a":1,"b":2}', b'{"b": 2, "a": 1}')
    )
    assert first == second and '"a": 1,' in first["lines"]


async def test_a_feed_tells_only_of_new_items(life, site, watch):
    def feed(*numbers):
        items = "".join(
            f"<item><title>Post {n} ```</title><link>https://b.example/{n}</link></item>" for n in numbers
        )
        site.pages["/"] = ("text/xml", f'<rss version="2.0"><channel>{items}</channel></rss>')

    feed(2, 1)
    await watch()
    for numbers in ((2,), (3, 2, 1)):
        feed(*numbers)
        await polling.poll(life.home, 1)
    assert life.sent() == [f"New in <{site.url()}> (w1):\n```diff\n+ Post 3 ''' https://b.example/3\n```"]


def test_a_line_that_always_changes_falls_silent_and_hides_no_other(looks):
    def page(n):
        return [f"Visitors: {n} on {'Mon' if n < 24 else 'Tue'}", "Sold out" if n < 40 else "In stock"]

    first, second, real = looks(*map(page, range(72)))
    assert "+ Visitors: 1" in first and reports.EVERY_LOOK in second
    assert "- Sold out\n+ In stock" in real


def test_a_value_that_kept_changing_is_told_when_it_settles(looks):
    assert "- Bid: 3\n+ Bid: 9" in looks(*([f"Bid: {min(n, 9)}"] for n in range(1, 15)))[-1]


def test_a_page_that_is_new_at_every_look_is_told_of_once_a_day(looks):
    assert len(looks(*(["quote " + "a" * n] for n in range(1, 74)))) == 2 + 2


def test_a_page_that_flips_is_held_to_its_allowance_and_loses_no_change(looks):
    flips = [["open" if n // 2 % 2 else "shut"] for n in range(48)]
    told = looks(*flips, *[["moved away"]] * 5)
    assert len(told) <= 6 + 53 // 4 and "+ moved away" in told[-1]


def test_a_watch_ends_with_its_first_message_or_at_its_time(life, looks):
    assert looks(["a"], ["b"], once=True)[-1].endswith("This watch has ended.")
    assert "stopped watching" in looks(["a"], ["a"], until=life.now + 7200)[-1]
    assert watches.listing(life.home) == []


def test_with_no_model_a_condition_does_not_hide_the_change(looks):
    (told,) = looks(["240"], ["190"], condition="under 200")
    assert "+ 190" in told and reports.UNJUDGED in told


async def test_it_asks_politely_backs_off_and_complains_once(life, site, watch):
    asked, answer = [], {"text": "Open", "headers": {"Last-Modified": "Mon, 08 Mar 2027 07:00:00 GMT"}}

    async def page(request):
        asked.append(
            (round((life.now - life.at("08 09:00")) / 600), request.headers.get("If-Modified-Since"))
        )
        return web.Response(**answer)

    site.pages["/"] = page
    await watch(every="10m")
    for tick in range(1, 60):
        answer = {
            "status": 304 if tick == 1 else 503,
            "headers": {"Retry-After": "18000"} if tick > 9 else {},
        }
        life.now += 600
        await polling.poll(life.home, 1, scheduled=True)
    assert [tick for tick, _ in asked] == [0, 1, 2, 3, 5, 9, 17, 47]
    assert all(since for _, since in asked[1:])
    (told,) = life.sent()
    assert "status 503" in told and "drop w1" in told


async def test_a_page_that_is_not_there_yet_is_told_of_when_it_comes(life, site, watch):
    assert "cannot be read just now" in await watch()
    site.pages["/"] = ("text/plain", "Results are out")
    await polling.poll(life.home, 1)
    assert "+ Results are out" in life.sent()[0]


async def test_what_could_never_work_is_refused_and_not_stored(life, site, watch):
    site.pages["/"] = ("text/html", "<p>Hello")
    for terms, cause in (({"every": "10s"}, "at least 5 min"), ({"part": "#price"}, "no part")):
        with pytest.raises(BadInput, match=cause):
            await watch(**terms)
    async with serving() as other:
        site.pages["/"] = redirect(other.url())
        with pytest.raises(BadInput, match="private or loopback"):
            await watch()
        assert other.requests == []
    for url in ("file:///notes", "https://a:b@shop.example", "two words"):
        with pytest.raises(BadInput, match="cannot be watched"):
            Wish.read(life.home, url)
    assert watches.listing(life.home) == []
