"""Markdown from anyone, as HTML that can do nothing: no tags of its own, no images, and only ordinary links."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup, escape

from bot.web.screen_words import without_commands

_BOXES = {"[ ] ": "☐ ", "[x] ": "☑ "}


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(re.match(r"(?i)https?://|mailto:", url))


class _Renderer(RendererHTML):
    def renderToken(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        token = tokens[idx]
        token.attrs.pop("style", None)  # a column's alignment, which the content security policy refuses
        if token.type == "link_open":
            token.attrs |= {"target": "_blank", "rel": "noreferrer"}
        elif token.type == "table_open":
            token.attrs["tabindex"] = 0  # a wide one scrolls, also by keyboard
        elif token.type.startswith("heading"):
            token.tag = "h3"  # below the page's own headings
        return super().renderToken(tokens, idx, options, env)


# Without the image rule, a picture is a link to it.
_parser = _Parser("js-default", {"breaks": True, "linkify": True}, renderer_cls=_Renderer).disable("image")
# For what holds the person's own words: links and code only, so that no mark of theirs is swallowed.
_literal = _Parser("zero", {"breaks": True, "linkify": True}, renderer_cls=_Renderer)
_literal.enable(["linkify", "autolink", "newline", "backticks", "fence"])
for _each in (_parser, _literal):
    if _each.linkify:
        _each.linkify.set({"fuzzy_link": False})  # inbox.md is a file, not a site in Moldova


def _keep_stars_within_words(state: StateCore) -> None:
    """To Markdown, the stars in "2*3*4 mg" are emphasis, which would show "234 mg"."""
    for block in state.tokens:
        tokens, opened = block.children or [], []
        for place, token in enumerate(tokens):
            if token.type in ("em_open", "strong_open"):
                opened.append(place)
            elif token.type in ("em_close", "strong_close"):
                start = opened.pop()
                if start and re.match(r"[0-9A-Za-z)]", tokens[start - 1].content[-1:]):
                    for mark in (tokens[start], token):
                        mark.type, mark.content = "text", mark.markup


_parser.core.ruler.push("stars", _keep_stars_within_words)


def literal(text: str) -> Markup:
    return Markup(_literal.render(text))


def render(text: str) -> Markup:
    html = _parser.render(text).replace("!<a ", "<a ")
    for typed, box in _BOXES.items():
        html = html.replace(f"<li>{typed}", f'<li class="box">{box}')
    return Markup(html)


def inline(sentence: str) -> Markup:
    """One of Strix's own sentences, in which only `code` is marked."""
    sentence = without_commands(str(sentence))
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))
