"""Runs in the sandbox: turns a page or a feed into JSON with its lines, for comparing.

Unlike the reader of `web_fetch` it keeps prices, buttons and labels, which are what people watch.
"""

import hashlib
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import cssselect2
import lxml.html
import tinycss2
from lxml.html import defs

MOST_LINES = 5_000
MOST_ITEMS = 1_000
WIDTH = 180
NEAR_LINES = 3
UNSEEN = "//head | //script | //style | //template | //noscript | //svg | //comment()"
AROUND = "//nav | //aside[not(ancestor::main)] | //body/footer | //body/div/footer | //*[@role='navigation']"
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {
    *HEADINGS,
    *defs.block_tags,
    "br",
    "button",
    "option",
    "summary",
    "section",
    "article",
    "main",
    "header",
    "footer",
}
CONTROLS = "//button | //input | //select | //textarea | //option | //a | //*[@role='button']"
DISABLED_CLASS = re.compile(r"(?<!not-)(?<![^\s_-])disabled(?!\S)")  # also is-disabled and btn--disabled
# Style sheets in other files are not fetched. These classes hide in all the usual ones.
HIDING_CLASSES = {
    "hidden",
    "hide",
    "is-hidden",
    "d-none",
    "invisible",
    "sr-only",
    "visually-hidden",
    "ng-hide",
}
WIDE_SCREEN_CLASS = re.compile(
    r"(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table|not-sr)"
)
HIDING = {"display": ("none",), "visibility": ("hidden", "collapse")}
NOT_SHOWN = "(Nothing of it is shown.)"
BREAK = "\ue000"  # a private-use character, which stands for the edge of a block


def page(text: str, part: str) -> list[str]:
    """As a person would see it on a wide screen. Empty if it has no such part, shown or hidden."""
    tree: Any = lxml.html.document_fromstring(re.sub(r"^\s*<\?xml[^>]*>", "", text))
    hidden = list(hidden_in(tree))
    drop(tree.xpath(UNSEEN if part else f"{UNSEEN} | {AROUND}"))
    spell_out(tree)
    is_in_markup = bool(part) and (
        bool(selected(tree, part)) or part.casefold() in tree.text_content().casefold()
    )
    drop(hidden)
    for element in tree.iter():
        edge = " " if element.tag in ("td", "th") else BREAK if element.tag in BLOCKS else ""
        element.text, element.tail = edge + (element.text or ""), edge + (element.tail or "")
    if not part:
        return lines_of(tree)
    if chosen := selected(tree, part):
        return [line for element in chosen for line in lines_of(element)] or ["(It is there, with no text.)"]
    headings = [(element.tag, " ".join(lines_of(element))) for element in tree.iter(*HEADINGS)]
    found = section(lines_of(tree), headings, part) or near(lines_of(tree), part)
    return found or ([NOT_SHOWN] if is_in_markup else [])


def drop(elements: list[Any]) -> None:
    for element in elements:
        if element.getparent() is not None:
            element.drop_tree()


def hidden_in(tree: Any) -> Iterator[Any]:
    """A page that hides its whole body means to show it by a script."""
    sheets = cssselect2.Matcher()
    for style in tree.xpath("//style[not(ancestor::noscript or ancestor::template)]"):
        if is_for_wide_screens(style.get("media", "")):
            add_rules(sheets, tinycss2.parse_stylesheet(style.text or "", True, True))
    for wrapper in cssselect2.ElementWrapper.from_html_root(tree).iter_subtree():
        element = wrapper.etree_element
        matched = [one for *_, pseudo, declared in sheets.match(wrapper) if not pseudo for one in declared]
        if element.tag not in ("html", "body") and is_hidden(element, matched):
            yield element


def is_for_wide_screens(media: str) -> bool:
    return not re.search(r"(?i)max-|<|prefers-|portrait|coarse|none|^\s*(only )?print\s*$", media)


def add_rules(sheets: Any, rules: list[Any]) -> None:
    for rule in rules:
        if rule.type == "at-rule" and rule.lower_at_keyword in ("media", "layer") and rule.content:
            if is_for_wide_screens(tinycss2.serialize(rule.prelude)):
                add_rules(sheets, tinycss2.parse_rule_list(rule.content, True, True))
        elif rule.type == "qualified-rule" and (declared := declarations(rule.content)):
            with suppress(cssselect2.SelectorError):
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    sheets.add_selector(selector, declared)


def declarations(style: Any) -> list[Any]:
    found = tinycss2.parse_blocks_contents(style, True, True)
    return [one for one in found if one.type == "declaration" and one.lower_name in HIDING]


def is_hidden(element: Any, matched: list[Any]) -> bool:
    """`matched` is what the page's style sheets say of it, the weakest first."""
    own, classes = element.get("style", ""), element.get("class", "")
    cascade = sorted([*matched, *(declarations(own) if own else ())], key=lambda one: one.important)
    style = {one.lower_name: tinycss2.serialize(one.value).strip().lower() for one in cascade}
    if any(style.get(name) in values for name, values in HIDING.items()) or element.get("hidden") is not None:
        return True
    if (
        HIDING_CLASSES & set(classes.split())
        and "display" not in style
        and not WIDE_SCREEN_CLASS.search(classes)
    ):
        return True
    # What is clear because it is about to slide or fade in will be seen.
    is_clear = re.search(r"(?i)(?<![\w-])opacity\s*:\s*0(\.0*)?\s*(;|!|$)", own) and not re.search(
        "transform|animation", own
    )
    is_label = bool(is_clear) and len(element.text_content()) < WIDTH
    return is_label or (element.tag == "dialog" and element.get("open") is None)


def spell_out(tree: Any) -> None:
    """Puts into words what a person sees, and the text does not say."""
    for element in tree.xpath("//img[@alt != ''] | //input[@type = 'submit' or @type = 'button']"):
        element.text = f" {element.get('alt') or element.get('value', '')} "
    for element in tree.xpath(CONTROLS):
        is_off = element.get("disabled") is not None or element.xpath("ancestor::fieldset[@disabled]")
        looks_off = DISABLED_CLASS.search(element.get("class", ""))
        if is_off or looks_off or element.get("aria-disabled") == "true":
            add_words(element, " (disabled) ")
    for element in tree.xpath("//del | //s | //strike | //*[contains(@style, 'line-through')]"):
        add_words(element, " (struck out) ")


def add_words(element: Any, words: str) -> None:
    element.append(element.makeelement("span"))
    element[-1].text = words


def selected(tree: Any, part: str) -> list[Any]:
    """What `part` selects, if it is a CSS selector."""
    from cssselect import SelectorError

    with suppress(SelectorError):
        return tree.cssselect(part)
    return []


def lines_of(element: Any) -> list[str]:
    return tidy("".join(element.itertext()).split(BREAK))


def tidy(lines: list[str]) -> list[str]:
    return [" ".join(line.split()) for line in lines if line.strip()]


def section(lines: list[str], headings: list[tuple[str, str]], words: str) -> list[str]:
    """From the heading with these words to the next of its rank or above."""
    for at, (rank, title) in enumerate(headings):
        if words.casefold() in title.casefold() and title in lines:
            rest = lines[lines.index(title) :]
            following = next((other for level, other in headings[at + 1 :] if level <= rank), None)
            return rest[: rest.index(following, 1)] if following in rest[1:] else rest
    return []


def near(lines: list[str], words: str) -> list[str]:
    """Each line with these words, and the next two, where a label's value usually is."""
    hits = [at for at, line in enumerate(lines) if words.casefold() in line.casefold()]
    return [line for at, line in enumerate(lines) if any(0 <= at - hit < NEAR_LINES for hit in hits[:100])]


def plain(text: str, part: str) -> list[str]:
    with suppress(ValueError):
        text = json.dumps(json.loads(text), indent=0, sort_keys=True, ensure_ascii=False)
    lines = tidy(text.splitlines())
    return near(lines, part) if part else lines


def pieces(line: str) -> list[str]:
    """Sentences, and no piece too long to show whole: a change must be visible in the message."""
    sentences = re.split(r"(?<=\w\w\w[.!?]) | [|·•] |(?<=[。！？])", line)
    return tidy(
        [piece for one in sentences for piece in re.findall(rf".{{1,{WIDTH}}}(?: |$)|.{{{WIDTH}}}", one)]
    )


def feed(data: bytes, charset: str, url: str, part: str) -> dict[str, list[str]]:
    import feedparser

    headers = {"content-location": url, "content-type": f"application/xml; charset={charset or 'utf-8'}"}
    # A stream, since feedparser would take bytes for a file's name.
    parsed: Any = feedparser.parse(io.BytesIO(data), response_headers=headers, sanitize_html=False)
    items = {}
    for entry in parsed.entries[:MOST_ITEMS]:
        title, link = entry.get("title") or entry.get("summary", ""), entry.get("link", "")
        if part.casefold() in f"{title} {entry.get('summary', '')}".casefold():
            items[marks_of(entry)] = " ".join([*untagged(title)[:WIDTH].split(), link[:300]]).strip()
    return {"lines": list(items.values()), "ids": list(items)}


def untagged(text: str) -> str:
    return " ".join(re.sub(r"<[^<>]*>", "", text).split())


def marks_of(entry: Any) -> str:
    """Digests of all that may tell one item from another, as state/watches/feed_items.py reads them."""
    title, link = entry.get("title") or entry.get("summary", ""), entry.get("link", "")
    key, date = entry.get("id") or link or title, entry.get("published") or entry.get("updated", "")
    fields = key, "" if link == key else link, untagged(title), date, untagged(entry.get("summary", ""))
    return ".".join(field and hashlib.sha256(field.encode()).hexdigest()[:12] for field in fields)


def read(data: bytes, kind: str, charset: str, url: str, part: str) -> dict[str, list[str]]:
    """It gives no lines if the page has no such part."""
    if kind == "feed":
        return feed(data, charset, url, part)
    text = data.decode()
    found = (page if kind == "html" else plain)(text, part) if text.strip() else []
    lines = [piece for line in found for piece in pieces(line)]
    if not (lines or (part and text.strip())):
        sys.exit("The page has no text; it may need JavaScript.")
    if len(lines) > MOST_LINES:
        sys.exit(f"It has over {MOST_LINES:,} lines, which is the limit. Watch a part of it.")
    return {"lines": lines}


def convert(data: bytes, *about: str) -> str:
    os.nice(5)  # a reminder or a reply comes first
    try:
        return json.dumps(read(data, *about), ensure_ascii=False)
    except Exception as error:
        sys.exit(f"The page is damaged or too large to read ({type(error).__name__}).")
