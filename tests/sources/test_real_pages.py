"""Pages and feeds as they really come: what a person would see change is news, and nothing else is."""

import hashlib

import pytest

from activities.sources import page_reader, polling
from activities.sources.kinds import watch as looking
from state.commands import Request
from state.watches import feed_items
from state.watches.pages import Page
from tests.support.hands import configure

HIDERS = [
    'style="color: red; DISPLAY : none !important"',
    'style="visibility:hidden"',
    'style="opacity:0"',
    "hidden",
    'class="badge gone"',
    'class="d-none"',
]
SHEET = """<style>/* } */ .badge { display: block } @media screen { main .gone { display: none } }
@media print { p { display: none } } @media (max-width: 600px) { h1 { display: none } }
p:hover, p::before { display: none } #shown { display: block } body { display: none }</style>"""


def seen(body, part=""):
    page = f"<html><head>{SHEET}</head><body><main><h1>Kettle</h1>{body}</main></body></html>"
    return page_reader.read(page.encode(), "html", "", "", part)["lines"]


@pytest.mark.parametrize("hide", HIDERS)
def test_only_what_is_shown_counts(hide):
    assert seen(f"<p>In stock</p><p {hide}>Sold out</p>") == ["Kettle", "In stock"]
    assert seen(f"<p {hide}>In <b>stock</b></p><p>Sold out</p>") == ["Kettle", "Sold out"]
    assert seen(f"<p {hide}>Sold out</p>", "sold out") == [page_reader.NOT_SHOWN]


@pytest.mark.parametrize(
    "mark",
    [
        'class="gone" id="shown"',
        'class="gone" style="display:block"',
        'class="hidden md:block"',
        'aria-hidden="true"',
    ],
)
def test_what_only_seems_hidden_is_shown(mark):
    assert seen(f"<p {mark}>Sold out</p>") == ["Kettle", "Sold out"]


@pytest.mark.parametrize(
    ("markup", "state"),
    [
        ("<button {}>Buy</button>", "disabled"),
        ('<input type="submit" value="Buy" {}>', 'disabled="disabled"'),
        ('<a href="/" {}>Buy</a>', 'aria-disabled="true"'),
        ('<a class="btn {}">Buy</a>', "disabled"),
        ('<a class="btn disabled:dim {}">Buy</a>', "btn--disabled"),
        ("<fieldset {}><button>Buy</button></fieldset>", "disabled"),
        ("<select><option {}>Buy</option></select>", "disabled"),
    ],
)
def test_a_control_that_can_now_be_used_is_a_change(markup, state):
    assert (seen(markup.format(state)), seen(markup.format(""))) == (
        ["Kettle", "Buy (disabled)"],
        ["Kettle", "Buy"],
    )


async def test_a_part_that_goes_is_news(life, site):
    configure(life.home, STRIX_PRIVATE_HOSTS=f"127.0.0.1:{site.port}")
    site.pages["/"] = ("text/html", '<html><h1>Kettle</h1><img class="badge" alt="Sold out"></html>')
    await looking.add(Request(life.home), site.url("/"), part=".badge")
    site.pages["/"] = ("text/html", "<html><h1>Kettle</h1></html>")
    assert not (await polling.poll(life.home, 1)).trouble
    assert "- Sold out\n+ (The page has no part “.badge”.)" in life.sent()[0]


def look(*items):
    """Each item is its guid, link, title and day, with - for none."""
    tags = ("<guid isPermaLink='false'>{}</guid>", "<link>https://b.example/{}</link>", "<title>{}</title>")
    tags += ("<pubDate>{} Mar 2027 10:00:00 GMT</pubDate>",)
    fields = (zip(tags, item.split(), strict=False) for item in items)
    body = "".join(f"<item>{''.join(t.format(v) for t, v in one if v != '-')}</item>" for one in fields)
    return page_reader.read(
        f"<rss version='2.0'><channel>{body}</channel></rss>".encode(), "feed", "", "", ""
    )


@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        (["g a One"], ["g b Two", "g a One"], ["Two"]),
        (["g a One 1"], ["g b Two 1"], ["Two"]),
        (["- a One"], ["- a Two"], ["Two"]),
        (["g a One 1"], ["g a Two 2"], ["Two"]),
        (["g a One", "g a Two"], ["g a Three", "g a One"], ["Three"]),
        (["g a Weekly 1"], ["h a Weekly 8"], ["Weekly"]),
        (["g a Weekly"], ["h b Weekly", "g a Weekly"], ["Weekly"]),
        (["g a One", "h b Two"], ["i a One", "j b Two"], []),
        (["g a One 1"], ["g a?utm=2 One 1"], []),
        (["- a One 1"], ["- moved One 1"], []),
        (["g a Oen 1"], ["g a One 1"], []),
        (["g a One 1"], ["g a One 2"], []),
    ],
)
def test_a_feeds_item_is_not_known_by_one_field(before, after, told):
    page = Page.first(**look(*before))
    for _ in range(2):
        page = page.after_look(**look(*after), calm=True)
        assert [line.split()[0] for line in page.seen] == told


def test_a_feed_that_was_watched_before_the_upgrade_tells_only_what_is_new():
    page = Page([], [], [hashlib.sha256(b"g").hexdigest()[:12]])
    assert page.after_look(**look("h b Two", "g a One"), calm=True).seen == ["Two https://b.example/b"]


@pytest.mark.parametrize(("text", "is_new"), [("Bridge works", True), ("River high", False)])
def test_an_undated_item_under_an_old_guid_and_link_is_new_if_all_its_words_are(text, is_new):
    def marks(title, summary):
        entry = {"id": "alert", "link": "https://b.example/alerts", "title": title, "summary": summary}
        return [page_reader.marks_of(entry)]

    new, _ = feed_items.sort_out(marks("Road closed", text), marks("Flood warning", "River high"))
    assert bool(new) == is_new
