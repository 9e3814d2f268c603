"""What opening a home makes sure of."""

import pytest

from state.home import Home

pytestmark = pytest.mark.offline


def test_a_home_that_was_made_by_hand_or_opened_up_becomes_private(tmp_path):
    for _ in range(2):
        tmp_path.chmod(0o755)
        Home.open(tmp_path, {})
        assert tmp_path.stat().st_mode & 0o777 == 0o700


def test_the_ledger_asks_macos_to_empty_the_drives_cache(tmp_path):
    assert Home.open(tmp_path, {}).ledger.value("PRAGMA fullfsync") == 1
