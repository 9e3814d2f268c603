"""Markdown from anyone, as HTML that can do nothing: no tags of its own, no images, and only ordinary links."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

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
if _parser.linkify:
    _parser.linkify.set({"fuzzy_link": False})  # inbox.md is a file, not a site in Moldova


def render(text: str) -> Markup:
    html = _parser.render(text).replace("!<a ", "<a ")
    for typed, box in _BOXES.items():
        html = html.replace(f"<li>{typed}", f'<li class="box">{box}')
    return Markup(html)


def inline(sentence: str) -> Markup:
    """One of Strix's own sentences, in which only `code` is marked."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))
