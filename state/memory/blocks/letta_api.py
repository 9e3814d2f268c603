"""The few calls that Strix makes to Letta, with its failures put into words."""

import functools
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import letta_client

from core.errors import StrixError
from core.settings import Settings
from state.memory.blocks.base import label_key
from state.memory.blocks.folder import plain

CLOUD = "https://api.letta.com"
TIMEOUT_SECONDS = 4.0
PAGE = 100


class Remote(NamedTuple):
    id: str
    label: str
    value: str


class LettaTrouble(StrixError):
    def __init__(self, text: str, *, slow: bool = False, lasting: bool = False) -> None:
        super().__init__(text)
        self.slow = slow  # finding out took a time-out
        self.lasting = lasting  # waiting will not fix it


@functools.lru_cache(maxsize=2)
def _client(server: str, key: str) -> letta_client.Letta:
    return letta_client.Letta(base_url=server, api_key=key or None, timeout=TIMEOUT_SECONDS, max_retries=0)


class LettaApi:
    """Sees only the blocks that carry `tag`, which keeps the homes on one server apart."""

    def __init__(self, settings: Settings, tag: str = "") -> None:
        address = settings.letta_base_url.rstrip("/").removesuffix("/v1") or CLOUD
        self.server = address if "://" in address else f"http://{address}"
        self._key = settings.letta_api_key
        self._tag = tag
        self._limit = settings.block_limit

    def blocks(self) -> list[Remote]:
        """Oldest first."""
        with self._calling() as client:
            page = client.blocks.list(tags=[self._tag], limit=PAGE, order="asc")
            found = list(page if len(page.items) >= PAGE else page.items)  # iterating asks for one page more
            return _remotes(block for block in found if self._tag in (block.tags or []))

    def agent_blocks(self, agent: str) -> list[Remote]:
        with self._calling() as client:
            try:
                return _remotes(client.agents.blocks.list(agent, limit=1000).items)
            except (letta_client.NotFoundError, letta_client.UnprocessableEntityError):
                raise StrixError(
                    f"Letta has no agent {agent!r}. Give its id, which starts with agent-."
                ) from None

    def create(self, label: str, value: str) -> Remote:
        with self._calling() as client:
            made = client.blocks.create(label=label, value=value, tags=[self._tag], limit=self._room(value))
            return Remote(made.id, label, value)

    def update(self, id: str, value: str) -> None:
        with self._calling() as client:
            client.blocks.update(id, value=value, limit=self._room(value))

    def delete(self, id: str) -> None:
        with self._calling() as client:
            client.blocks.delete(id)

    def _room(self, value: str) -> int:
        return max(self._limit, len(value))

    @contextmanager
    def _calling(self) -> Iterator[letta_client.Letta]:
        try:
            yield _client(self.server, self._key)
        except letta_client.APITimeoutError as error:
            raise LettaTrouble("Letta does not answer in time.", slow=True) from error
        except letta_client.APIConnectionError as error:
            raise LettaTrouble("Letta cannot be reached. Check that it runs at LETTA_BASE_URL.") from error
        except letta_client.APIStatusError as error:
            if error.status_code in (401, 403):
                raise LettaTrouble("Letta refuses the key. Check LETTA_API_KEY.", lasting=True) from error
            raise LettaTrouble(f"Letta answered with error {error.status_code}.") from error
        except StrixError:
            raise
        except Exception as error:  # the client does not check what it parses, or the address it is given
            raise LettaTrouble(
                "No Letta server is at LETTA_BASE_URL. Check the address.", lasting=True
            ) from error


def _remotes(blocks: Iterable[Any]) -> list[Remote]:
    """A label becomes a file's name, so nothing in it may act as a path."""
    named = ((block, re.sub("/|^[#~]", "_", label_key(block.label or ""))) for block in blocks)
    usable = (
        (block, label) for block, label in named if label.isprintable() and 0 < len(label.encode()) < 250
    )
    return [Remote(block.id, label, plain(block.value)) for block, label in usable]
