"""Strix's private clone of its repository, and the one way that a commit leaves it."""

import base64
import re
from pathlib import Path
from urllib.parse import urlsplit

from activities.changes.git import git
from core.errors import BadInput, StrixError, Unreachable
from state.home import Home

BRANCHES = "strix/"


class Repository:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.root / "dev"
        self.clone = self.folder / "clone.git"
        self.checkout = self.folder / "check"  # where checks run; the environment's install points here

    def remote(self) -> str:
        """STRIX_REPO itself, or its origin if it is a checkout: that one may be the running install."""
        named = self.home.settings.repo
        if re.match(r"\w+://|[\w.@-]+:", named) and not named.startswith("file://"):
            return named
        path = self.home.root / Path(named.removeprefix("file://")).expanduser()
        if not path.is_dir():
            raise BadInput(f"STRIX_REPO names {path}, which is no folder. Give a git URL or a checkout.")
        if git(path, "rev-parse", "--is-bare-repository") == "true":
            return str(path)
        if "origin" not in git(path, "remote").split():
            raise BadInput(f"{path} has no remote to push a branch to. Add one named origin.")
        origin = git(path, "remote", "get-url", "origin")
        return origin if ":" in origin else str((path / origin).resolve())

    def fetch(self) -> tuple[str, str]:
        """The remote's default branch and its newest commit."""
        remote = self.remote()
        self.clone.mkdir(parents=True, exist_ok=True)
        git(self.clone, "init", "--bare", "--quiet")
        login = self._login(remote)
        head = git(self.clone, "ls-remote", "--symref", "--", remote, "HEAD", env=login)
        if not (branch := re.match(r"ref: refs/heads/(\S+)", head)):
            raise StrixError("The repository has no default branch. Push one, and point its HEAD at it.")
        git(self.clone, "fetch", "--no-tags", "--", remote, f"+refs/heads/{branch[1]}:refs/base", env=login)
        return branch[1], git(self.clone, "rev-parse", "refs/base")

    def push(self, revision: str, branch: str, base_branch: str) -> None:
        """The push is never forced, and goes only to a branch of Strix's own."""
        if not branch.startswith(BRANCHES) or branch == base_branch:
            raise StrixError(f"Strix pushes only to its own {BRANCHES} branches, never to {branch}.")
        remote = self.remote()
        try:
            target = f"{revision}:refs/heads/{branch}"
            git(self.clone, "push", "--no-follow-tags", "--", remote, target, env=self._login(remote))
        except StrixError as error:
            if "rejected]" in str(error):
                raise
            raise Unreachable(str(error)) from error

    def _login(self, remote: str) -> dict[str, str]:
        """The token goes to GitHub alone, and in the environment, where other users cannot list it."""
        settings, host = self.home.settings, urlsplit(remote).hostname
        github = (urlsplit(settings.github_api_url).hostname or "").removeprefix("api.")
        if not (settings.github_token and remote.startswith("https://") and host == github):
            return {}
        login = base64.b64encode(f"x-access-token:{settings.github_token}".encode()).decode()
        return {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"http.https://{host}/.extraHeader",
            "GIT_CONFIG_VALUE_0": f"Authorization: Basic {login}",
        }
