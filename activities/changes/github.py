"""Opening a pull request, once."""

import json
import re
from contextlib import suppress
from typing import Any

import aiohttp

from core.errors import StrixError, Unreachable
from core.settings import Settings
from core.text import one_line


def repository_name(settings: Settings, remote: str) -> str | None:
    """`owner/name`, if pull requests can be opened."""
    hosted = re.match(r"(?:https|ssh)://|[\w.-]+@", remote) and "github" in remote
    found = re.search(r"([\w.-]+/[\w.-]+?)(?:\.git)?/?$", settings.github_repo or (remote if hosted else ""))
    return found[1] if found and settings.github_token else None


async def open_pull_request(
    settings: Settings, name: str, *, head: str, base: str, title: str, body: str
) -> str:
    """Returns its address. A pull request that is already open for the branch is reused, as after a crash."""
    url = f"{settings.github_api_url.rstrip('/')}/repos/{name}/pulls"
    headers = {
        "Authorization": f"Bearer {settings.github_token}",
        "Accept": "application/vnd.github+json",
        "X-GitHub-Api-Version": "2022-11-28",
    }
    try:
        async with aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout(total=30)) as session:
            query = {"head": f"{name.partition('/')[0]}:{head}", "state": "open"}
            if existing := await _answer(await session.get(url, params=query), name):
                return existing[0]["html_url"]
            request = {"title": title, "head": head, "base": base, "body": body}
            return (await _answer(await session.post(url, json=request), name))["html_url"]
    except (aiohttp.ClientError, TimeoutError):
        raise Unreachable("GitHub cannot be reached.") from None


async def _answer(response: aiohttp.ClientResponse, name: str) -> Any:
    if response.status < 300:
        return await response.json()
    said = await response.text()
    with suppress(ValueError, AttributeError):
        said = json.loads(said).get("message", said)
    problem = f"GitHub answered with status {response.status}: {one_line(said, 200).rstrip('.')}."
    if response.status >= 500 or response.status == 429 or "rate limit" in said:
        raise Unreachable(problem)
    raise StrixError(
        f"{problem} The branch is pushed. GITHUB_TOKEN must be able to open pull requests on {name}."
    )
