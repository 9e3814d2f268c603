"""Fetching a program, from a conda channel in a folder."""

import hashlib
import io
import json
import os
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.errors import StrixError
from state.host import programs

pytestmark = pytest.mark.offline


def publish(channel):
    index = {
        "name": "jq",
        "version": "1.0",
        "build": "0",
        "build_number": 0,
        "depends": [],
        "subdir": "noarch",
    }
    files = {
        "bin/jq": "#!/bin/sh\necho fetched\n",
        "info/index.json": json.dumps(index),
        "info/paths.json": json.dumps(
            {"paths_version": 1, "paths": [{"_path": "bin/jq", "path_type": "hardlink"}]}
        ),
    }
    package = channel / "noarch" / "jq-1.0-0.tar.bz2"
    package.parent.mkdir(parents=True)
    with tarfile.open(package, "w:bz2") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    record = index | {"sha256": hashlib.sha256(package.read_bytes()).hexdigest()}
    (package.parent / "repodata.json").write_text(json.dumps({"packages": {package.name: record}}))


@pytest.fixture
def channel(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("STRIX_CONDA_CHANNEL", (tmp_path / "channel").as_uri())
    return tmp_path / "channel"


def test_a_failed_fetch_names_the_fix_and_the_next_fetches_once(channel, capfd):
    with pytest.raises(StrixError, match=r"Could not fetch jq.*STRIX_CONDA_CHANNEL.*put it on PATH"):
        programs.find("jq")
    assert programs.installed("jq") is None
    capfd.readouterr()

    publish(channel)
    with ThreadPoolExecutor() as pool:
        (found,) = set(pool.map(programs.find, ["jq"] * 3))
    assert subprocess.check_output([found]) == b"fetched\n"
    assert capfd.readouterr().err.count("Fetching jq") == 1


def test_a_program_on_path_needs_no_fetch(channel, tmp_path):
    own = tmp_path / "bin" / "jq"
    own.parent.mkdir()
    own.touch(0o755)
    assert programs.find("jq") == own
    assert not os.path.exists(tmp_path / "cache")


def test_a_cache_that_cannot_be_made_names_the_setting(channel, tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    with pytest.raises(StrixError, match="Set XDG_CACHE_HOME"):
        programs.find("jq")
