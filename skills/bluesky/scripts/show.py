"""Prints a saved answer of Bluesky's public API as short text: a profile, a feed, a thread or a search."""

import argparse
import json
import sys
import textwrap
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

View = dict[str, Any]


def instant(text: str) -> datetime:
    at = datetime.fromisoformat(text)
    return at if at.tzinfo else at.replace(tzinfo=UTC)


def who(actor: View) -> str:
    return f"{actor.get('displayName') or ''} (@{actor['handle']})".strip()


def profile(actor: View) -> str:
    counts = [
        f"{actor[f'{what}Count']} {what}"
        for what in ("followers", "follows", "posts")
        if f"{what}Count" in actor
    ]
    link = f"https://bsky.app/profile/{actor['handle']}"
    return "\n".join(filter(None, (who(actor), actor.get("description"), ", ".join(counts), link)))


def post(view: View) -> str:
    """Bluesky keeps adding kinds of content, and one that is unknown here must cost only its own post."""
    try:
        return _post(view)
    except (ValueError, KeyError, TypeError, AttributeError):
        return f"[A post that cannot be shown: {view.get('uri', 'no address')}]"


def _post(view: View) -> str:
    record = view.get("record") or view.get("value")  # a quoted post calls it `value`
    if not record or "text" not in record:
        return "[A post that is deleted, hidden or not a post.]"
    # The text holds only a shortened form of each link.
    links = [f["uri"] for facet in record.get("facets", []) for f in facet["features"] if "uri" in f]
    embeds = [line for embed in view.get("embeds") or [view.get("embed", {})] for line in embedded(embed)]
    counts = [f"{name} {view[f'{key}Count']}" for key, name in _COUNTS if view.get(f"{key}Count")]
    address = f"https://bsky.app/profile/{view['author']['handle']}/post/{view['uri'].rpartition('/')[2]}"
    heading = f"{who(view['author'])}, {instant(view['indexedAt']).astimezone():%a %d %b %Y %H:%M}"
    return "\n".join([heading, record["text"], *links, *embeds, " · ".join([*counts, address])])


_COUNTS = (("like", "likes"), ("repost", "reposts"), ("reply", "replies"))


def embedded(embed: View) -> Iterator[str]:
    if external := embed.get("external"):
        yield f"[Link: {external.get('title', '')}] {external['uri']}"
    for image in embed.get("images") or embed.get("items") or []:  # a gallery has items
        yield f"[Image: {image.get('alt') or 'no description'}] {image.get('fullsize', '')}"
    if "playlist" in embed:
        yield f"[Video: {embed.get('alt') or 'no description'}]"
    if "media" in embed:
        yield from embedded(embed["media"])
    if quoted := embed.get("record"):
        yield textwrap.indent(post(quoted.get("record", quoted)), "> ")


def feed(items: list[View], since: datetime | None) -> Iterator[str]:
    for item in items:
        reason = item.get("reason", {})
        if since and instant(reason.get("indexedAt") or item["post"]["indexedAt"]) <= since:
            continue
        note = f"[Reposted by @{reason['by']['handle']}]\n" if "by" in reason else ""
        yield note + ("[Reply]\n" if "reply" in item else "") + post(item["post"])


def thread(node: View) -> Iterator[str]:
    above, parent = [], node
    while parent := parent.get("parent"):
        above.append(post(parent.get("post", {})))
    yield from reversed(above)
    yield from replies(node, 0)


def replies(node: View, depth: int) -> Iterator[str]:
    """The author's own continuation first, at the same depth; then the most liked."""
    view = node.get("post", {})
    yield textwrap.indent(post(view), "  " * depth)

    def continues(reply: View) -> bool:
        return "post" in reply and reply["post"]["author"]["did"] == view["author"]["did"]

    for reply in sorted(
        node.get("replies", []), key=lambda r: (not continues(r), -r.get("post", {}).get("likeCount", 0))
    ):
        yield from replies(reply, depth + (not continues(reply)))


def parts(answer: View, since: datetime | None) -> list[str]:
    if "feed" in answer:
        return list(feed(answer["feed"], since))
    if "thread" in answer:
        return list(thread(answer["thread"]))
    if "posts" in answer:
        return [post(view) for view in answer["posts"]]
    return [profile(actor) for actor in answer.get("actors", answer.get("profiles", [answer]))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--since", type=instant, help="leave out a feed's posts up to this ISO 8601 time")
    given = parser.parse_args()
    try:
        answer = json.loads(given.file.read_bytes())
        print("\n\n".join(parts(answer, given.since)) or "Nothing here.")
    except OSError as error:
        sys.exit(f"Cannot read {given.file}: {error.strerror}. Save it with web_fetch first.")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        sys.exit(f"{given.file} is not a profile, feed, thread or search from Bluesky's API ({error!r}).")
    if cursor := answer.get("cursor"):
        print(f"\ncursor: {cursor}")


if __name__ == "__main__":
    main()
