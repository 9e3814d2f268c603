"""Pushes the history to the person's remote, and packs it. Neither is ever waited for by a turn."""

import logging
import os

from core import clock
from core.errors import BadInput, StrixError
from state.files.atomic import lock_file, version_of
from state.home import Home
from state.memory.git import tidying
from state.memory.git.repo import BRANCH, Repo
from state.messaging import notices

TROUBLE = "push_trouble"  # in the ledger: null, or {"since", "tried", "error"}
_PUSHED = "pushed"
_NOTICE_AFTER = 86_400.0

log = logging.getLogger(__name__)


def is_due(home: Home) -> bool:
    """After a failure, the wait is as long as the trouble has lasted, up to an hour."""
    if not home.settings.git_remote or home.ledger.get(_PUSHED) == _position(home):
        return False
    trouble = home.ledger.get(TROUBLE)
    return not trouble or clock.now() - trouble["tried"] >= min(trouble["tried"] - trouble["since"], 3600)


def push(home: Home) -> bool:
    """Never forces, so nothing on the remote is overwritten."""
    with lock_file(home.run / "push.lock", wait=False) as held:
        while held and _position(home) != home.ledger.get(_PUSHED):
            try:
                push_now(home)
            except StrixError as error:
                _note_failure(home, str(error))
                return False
        return held


def push_now(home: Home, *, force: bool = False) -> None:
    if not home.settings.git_remote:
        raise BadInput("There is no remote. Set git_remote in config.toml, or STRIX_GIT_REMOTE in .env.")
    position, refspec = _position(home), f"+{BRANCH}:{BRANCH}" if force else f"{BRANCH}:{BRANCH}"
    try:
        Repo.of(home).git("push", "--quiet", "strix", refspec, environ=_environ(home), seconds=300)
    except StrixError as error:
        raise StrixError(home.settings.redact(str(error))) from None
    with home.ledger.transaction():
        home.ledger.put(_PUSHED, position)
        home.ledger.put(TROUBLE, None)


def pack(home: Home) -> None:
    repo = Repo.of(home)
    if repo.exists:
        tidying.pack(repo)


def _position(home: Home) -> str | None:
    head = Repo.of(home).head()
    return head and f"{head} {version_of(home.settings.git_remote)}"


def _environ(home: Home) -> dict[str, str]:
    """The person's own git and ssh settings apply. The URL may hold a token, so it is no argument."""
    kept = ("GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_CONFIG_GLOBAL")
    return {
        name: v for name, v in os.environ.items() if not name.startswith("GIT_") or name.startswith(kept)
    } | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "remote.strix.url",
        "GIT_CONFIG_VALUE_0": os.path.expanduser(home.settings.git_remote),
    }


def _note_failure(home: Home, error: str) -> None:
    now = clock.now()
    since = (home.ledger.get(TROUBLE) or {}).get("since", now)
    log.warning("The history was not pushed: %s", error)
    home.ledger.put(TROUBLE, {"since": since, "tried": now, "error": error})
    if now - since >= _NOTICE_AFTER:
        text = f"I have not been able to push my memory to its remote for a day. It is safe here. {error}"
        notices.once(home, f"push:{since}", text)
