"""Search through the owner's SearXNG. Its address is the owner's own choice, so it may be a private one."""

import json
from typing import Any

import aiohttp

from activities.web.download import body_of
from core.errors import StrixError


async def search(base_url: str, query: str) -> list[dict[str, Any]]:
    url = base_url.rstrip("/").removesuffix("/search") + "/search"
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=30)) as session,
            session.get(url, params={"q": query, "format": "json"}) as response,
        ):
            if response.status == 403:
                raise StrixError("SearXNG refuses JSON. Add json to search.formats in its settings.yml.")
            if response.status != 200:
                raise StrixError(f"SearXNG answered with status {response.status}. Try again later.")
            return [hit for hit in json.loads(await body_of(response))["results"] if hit.get("url")]
    except (aiohttp.ClientError, TimeoutError):
        raise StrixError("SearXNG cannot be reached. Check that it runs, and searxng_url.") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise StrixError("That answer is not SearXNG's JSON. Check searxng_url.") from None
