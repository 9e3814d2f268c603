"""Fills in the templates. Every value is escaped, and no stored secret leaves in a page."""

import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from aiohttp import web
from markupsafe import Markup, escape

from bot.web import assets, guard, markdown, screen_words
from bot.web.views import Visit
from core import clock
from core.text import clip, one_line
from state.files.redaction import Redactor
from state.home import Home
from state.memory import forget

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def link(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path


def qr_code(address: str, title: str) -> Markup:
    import segno  # only set-up shows a code

    return Markup(segno.make(address).svg_inline(omitsize=True, light="#fff", svgclass="code", title=title))


def redactor(home: Home) -> Redactor:
    return Redactor.of(home.settings, more=map(str, map(escape, home.settings.secrets)))


def page(visit: Visit, template: str, status: int = 200, /, **values: Any) -> web.Response:
    home, request = visit.home, visit.request
    zone, now, redact = home.zone(), clock.now(), redactor(home)
    html = _templates.get_template(template).render(
        visit=visit,
        section="/" + request.path.split("/")[1].removeprefix("now"),
        now=now,
        forgotten_at=lambda: forget.last_time(home),
        local=lambda at: clock.local(at, zone),
        friendly=lambda at: clock.friendly(at, now, zone),
        # Redacted first: a secret that is cut short, or that Markdown breaks up, would no longer be found.
        short=lambda text, limit=120: one_line(redact.text(text), limit),
        markdown=lambda text, limit=sys.maxsize: markdown.render(clip(redact.text(text), limit)),
        literal=lambda text, limit=sys.maxsize: markdown.literal(clip(redact.text(text), limit)),
        typed=lambda text, limit=sys.maxsize: clip(redact.text(text), limit),
        **values,
    )
    response = web.Response(text=redact.text(html), status=status, content_type="text/html")
    response.enable_compression()
    if visit.device:
        guard.keep_signed_in(home, request, response, request.cookies[guard.cookie_name(home)])
    return response


_templates.globals.update(
    assets=assets, link=link, span=clock.span, inline=markdown.inline, words=screen_words
)
_templates.filters["sentence"] = lambda text: text[:1].upper() + text[1:]
