"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import Any

from bot.web.rendering import link
from bot.web.views import Visit

PAGE = 40


def paged(visit: Visit, found: Sequence[object]) -> dict[str, Any]:
    """For a template: `rows`, and the address of `more`. Fetch one more than a page holds."""
    following = {**visit.fields, "from": visit.number("from") + PAGE}
    return {"rows": found[:PAGE], "more": len(found) > PAGE and link(visit.request.path, **following)}
