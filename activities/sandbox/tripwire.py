"""Tells whether a command opened an attachment or a saved page.

Its output would then hold outside words, and nothing in the command's text need show it. Linux reports each
open through inotify. Wherever that cannot be trusted, the answer is yes if there is any such file.
"""

import contextlib
import ctypes
import os
import struct
import sys

from state.home import Home
from state.workspace import workspace

FOLDERS = (workspace.ATTACHMENTS, workspace.PAGES, workspace.RESULTS, workspace.SENT)
_OPEN, _CREATE, _OVERFLOW, _IS_FOLDER = 0x20, 0x100, 0x4000, 0x40000000
_EVENT = struct.Struct("iIII")


class Tripwire:
    def __init__(self, home: Home, own_log: str = "") -> None:
        self._home, self._own_log = home, own_log
        self._folders: dict[int, str] = {}
        self._handle = -1
        self._armed = sys.platform == "linux" and self._arm()

    def tripped(self) -> bool:
        if not self._armed:
            paths = (path for folder in FOLDERS for path, _ in workspace.walk(self._home, folder))
            return any(map(self._counts, paths))
        with contextlib.suppress(BlockingIOError):
            while not self._tells(os.read(self._handle, 65536)):
                pass
            return True
        return False

    def close(self) -> None:
        if self._handle >= 0:
            os.close(self._handle)

    def _counts(self, path: str) -> bool:
        return path != self._own_log and workspace.holds_outside_words(path)

    def _arm(self) -> bool:
        libc = ctypes.CDLL(None)
        self._handle = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        for top in FOLDERS:
            for folder, _, _ in os.walk(self._home.workspace / top):
                if (watch := libc.inotify_add_watch(self._handle, os.fsencode(folder), _OPEN | _CREATE)) < 0:
                    return False
                self._folders[watch] = os.path.relpath(folder, self._home.workspace)
        return self._handle >= 0

    def _tells(self, events: bytes) -> bool:
        at = 0
        while at < len(events):
            watch, mask, _, length = _EVENT.unpack_from(events, at)
            at += _EVENT.size + length
            name = os.fsdecode(events[at - length : at].rstrip(b"\0"))
            unwatched = mask & _OVERFLOW or (mask & _CREATE and mask & _IS_FOLDER)
            opened = mask & _OPEN and not mask & _IS_FOLDER
            if unwatched or (opened and self._counts(f"{self._folders[watch]}/{name}")):
                return True
        return False
