"""Each script, found through its skill and run in the sandbox, on files that web_fetch saved."""

import email.utils
import json
import re
import time

import pytest

from core.when import When
from state.jobs import jobs
from state.memory import event_log
from state.workspace import workspace


async def script(turn, skill):
    command = re.search(r"python \S+\.py", await turn.skill(name=skill))[0]
    return lambda arguments: turn.bash(command=f"{command} {arguments}")


def actor(name):
    return {"did": f"did:plc:{name}", "handle": f"{name}.test", "displayName": name.title()}


def post(name, key, text, at="2027-03-09T08:00:00.000Z", **more):
    uri = f"at://did:plc:{name}/app.bsky.feed.post/{key}"
    return {
        "uri": uri,
        "author": actor(name),
        "record": {"text": text, "createdAt": at},
        "indexedAt": at,
        **more,
    }


QUOTED = post("crow", "q", "Quoted words")
QUOTED["value"] = QUOTED.pop("record")
MEDIA = {"external": {"uri": "https://owls.test/paper", "title": "A paper", "description": ""}}
REPOST = {"by": actor("owl"), "indexedAt": "2027-03-09T09:00:00Z"}
ANSWERS = {
    "profile": (
        actor("owl") | {"description": "Hoots.", "followersCount": 3},
        r"Owl \(@owl.test\)\nHoots.\n3 followers\nhttps://bsky.app/profile/owl.test",
    ),
    "search": ({"actors": [actor("owl"), actor("crow")], "cursor": "2"}, r"Owl.*Crow.*cursor: 2"),
    "feed": (
        {
            "feed": [
                {
                    "post": post(
                        "owl", "1", "New", likeCount=2, embed={"record": {"record": QUOTED}, "media": MEDIA}
                    )
                },
                {"post": post("owl", "0", "Old", at="2026-01-01T00:00:00Z")},
                {"post": post("crow", "2", "Shared", at="2026-01-01T00:00:00Z"), "reason": REPOST},
            ]
        },
        r"(?!.*Old)Owl .*09 Mar 2027 09:00\nNew\n.Link: A paper. https://owls.test/paper.*> Quoted words"
        r".*likes 2 · https://bsky.app/profile/owl.test/post/1.*Reposted by @owl.test.*Shared",
    ),
    "thread": (
        {
            "thread": {
                "post": post("owl", "2", "Middle"),
                "parent": {"post": post("owl", "1", "Top"), "parent": {"uri": "at://gone", "notFound": True}},
                "replies": [
                    {"post": post("crow", "4", "Reply")},
                    {"blocked": True},
                    {"post": post("owl", "3", "More")},
                ],
            }
        },
        r".A post that is deleted.*\nTop\n.*\nMiddle\n.*\nMore\n.*\n  Reply\n",
    ),
    "unknown kinds": (
        {
            "feed": [
                {"post": post("owl", "1", "Odd", embed={"external": "a later kind"})},
                {"post": post("owl", "2", "Nest", embed={"items": [{"alt": "Eggs", "fullsize": "f"}, {}]})},
            ]
        },
        r".A post that cannot be shown: at://\S+/1.*Nest\n.Image: Eggs. f",
    ),
    "other": ({"error": "InvalidRequest"}, r".*is not a profile"),
}


@pytest.mark.parametrize("kind", ANSWERS)
async def test_bluesky(turn, site, kind):
    answer, expected = ANSWERS[kind]
    site.pages["/"] = "application/json", json.dumps(answer)
    await turn.web_fetch(url=site.url(), save="bluesky.json")
    show = await script(turn, "bluesky")
    assert re.match(expected, await show("state/web/bluesky.json --since 2027-03-01"), re.DOTALL)


def rss(*items):
    body = "".join(
        f"<item><title>{title}</title><link>https://news.test/{title}</link><description>In brief.</description>"
        f"<pubDate>{email.utils.formatdate(time.time() - days * 86400)}</pubDate>"
        f"<content:encoded><![CDATA[{html}]]></content:encoded></item>"
        for title, days, html in items
    )
    namespace = 'xmlns:content="http://purl.org/rss/1.0/modules/content/"'
    return (
        "application/xml",
        f'<rss version="2.0" {namespace}><channel><title>News</title>{body}</channel></rss>',
    )


async def test_a_feeds_items_and_stories_are_never_reported_twice(turn, site):
    paper = site.url("/paper")
    monday = (
        "monday",
        2,
        f'<ul><li><b>Agent</b>\nmemory: <a href="{paper}">a paper</a></li><li>Chips</li></ul>',
    )
    tuesday = ("tuesday", 1, f'<p>Agents <a href="{paper}/?utm_source=x">again</a></p><p>Agents, anew</p>')
    site.pages |= {"/rss": rss(monday, ("ancient", 400, "x")), "/paper": ("text/plain", "The paper.")}
    await turn.web_fetch(url=site.url("/rss"), save="news.xml")
    feed = await script(turn, "smol-ai")
    listed = await feed("new state/web/news.xml")
    assert "monday" in listed
    assert "ancient" not in listed
    item = listed.split()[0]
    assert (await feed(f"show state/web/news.xml {item} --match agent")).endswith(
        f"\n\nAgent memory: a paper <{paper}>"
    )
    assert "The paper." in await turn.web_fetch(url=paper)
    assert "already" not in await feed(f"mark {item} {paper}")
    assert await feed(f"mark {paper}/") == f"Marked already: {paper}/"
    assert await feed("new state/web/news.xml") == "Nothing new."

    site.pages["/rss"] = rss(tuesday, monday)
    await turn.web_fetch(url=site.url("/rss"), save="news.xml")
    listed = await feed("new state/web/news.xml")
    assert "monday" not in listed
    assert (await feed(f"show state/web/news.xml {listed.split()[0]}")).endswith("tuesday\n\nAgents, anew")


async def test_an_atom_feed_that_is_stale_and_a_page_that_is_no_feed(home, turn):
    entry = "<entry><id>tag:a</id><title>Last</title><updated>2020-01-01T00:00:00Z</updated></entry>"
    workspace.write_bytes(home, "a.xml", f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>'.encode())
    feed = await script(turn, "smol-ai")
    assert "may be stale" in await feed("new a.xml")
    assert "not an RSS or Atom feed" in await feed("new state/inbox.md")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("convert '2027-03-16 15:00' --from 'new york' --to London", "Tue 2027-03-16 19:00 GMT"),
        ("convert 2027-03-16T23:30:00Z", "Wed 2027-03-17 00:30 CET"),
        ("convert '2027-03-28 02:30'", "is skipped"),
        ("convert '2027-10-31 02:30'", "comes twice"),
        ("convert now --to EST", "Unknown zone"),
        ("between 2027-03-27 2027-03-29", "2 calendar days (47 h 0 min) later"),
    ],
)
async def test_time(turn, arguments, expected):
    assert expected in await (await script(turn, "time"))(arguments)


async def test_people(home, turn):
    lines = {
        "leap": "Birthday: 2000-02-29",
        "sister": "- **Birthday:** 3 March",
        "plain": "birthday: 02-21",
        "far": "Birthday: 09-01",
        "unclear": "Birthday: 03/04",
    }
    for name, line in lines.items():
        workspace.write_bytes(home, f"state/people/{name}.md", f"# {name}\r\n{line}\r\n".encode("utf-16"))
    assert (await (await script(turn, "people"))("--today 2027-02-20")).split("\n") == [
        "state/people/unclear.md: cannot be sure of '03/04'. Write it as MM-DD or YYYY-MM-DD.",
        "2027-02-21 Sun: plain",
        "2027-02-28 Sun: leap, turns 27",
        "2027-03-03 Wed: sister",
    ]


async def test_troubleshooting(home, turn):
    examine = await script(turn, "troubleshooting")
    assert await examine("jobs") == "Nothing found."
    for number in range(3):
        event_log.log(home, "decision", f"Stayed silent at tick {number}")
    event_log.log(home, "error", "The feed is down")
    assert re.fullmatch(r"1x error, .*feed is down\n3x decision, .*tick \d", await examine("events"))
    prompts = {
        "a": "Go through state/inbox.md",
        "b": "go through state/inbox.md",
        "c": "Add to state/trip.md.",
    }
    for name, prompt in prompts.items():
        jobs.schedule(home, name, prompt, When.at(time.time() + 3600))
    workspace.write_bytes(home, "state/jobs/old.md", b"Every day at 8")
    found = await examine("jobs")
    assert re.fullmatch(
        r"c names state/trip.md, .*\n.*old.md is only a note.*\na \(.*\) and b \(.*prompt\.", found
    )
    await turn.remove_job(name="c")
    assert "trip" not in await examine("jobs")
