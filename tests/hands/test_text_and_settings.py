"""Bytes become text, and a typo in the settings costs only itself."""

from dataclasses import fields, make_dataclass

import pytest

from core import config
from core.settings.declaring import setting
from core.text import decode, decode_lines

pytestmark = pytest.mark.offline


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(encoding):
    assert decode("crèche “£20”\r\nmilk".encode(encoding)) == "crèche “£20”\nmilk"


def test_a_torn_line_does_not_garble_the_others():
    lines = decode_lines("私は Zürich 😀\n".encode() + b"torn \xe2\x80\n" + "Łódź\n".encode()).splitlines()
    assert (lines[0], lines[2]) == ("私は Zürich 😀", "Łódź")
    assert decode("Käse 😀".encode("utf-16")[:-1]).startswith("Käse ")


def test_a_typo_keeps_the_spending_cap_and_the_lists(tmp_path):
    (tmp_path / "config.toml").write_text(
        'model = "small\ndaily_budget_usd = 1.5 # low\nwhat\nprivate_hosts = ["nas", "[::1]:80"]\n[mcp.x]\nurl = 1'
    )
    settings = config.load_settings(tmp_path, {})
    assert (settings.daily_budget_usd, settings.private_hosts) == (1.5, ("nas", "[::1]:80"))
    assert len(settings.problems) == 1


def test_a_setting_may_have_its_own_parser():
    one, many = fields(
        make_dataclass(
            "Own",
            [("one", str, setting("", "", parse=str.upper)), ("many", tuple, setting((), "", parse=int))],
        )
    )
    assert (config._convert(one, " a "), config._convert(many, "1, 2")) == ("A", (1, 2))
